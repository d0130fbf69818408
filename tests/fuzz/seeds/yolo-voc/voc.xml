<annotation><size><width>60</width><height>40</height></size><object><name>leaf</name><bndbox><xmin>11</xmin><ymin>6</ymin><xmax>50</xmax><ymax>35</ymax></bndbox></object></annotation>
