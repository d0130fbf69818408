#include "engine/report/pages.h"

#include <fmt/format.h>
#include <inja/inja.hpp>

#include "engine/core/install.h"
#include "engine/io/json.h"

namespace phyto {

std::string render(const std::string& template_name, const Json& data) {
  inja::Environment environment(resource_folder() / "templates" / "");
  environment.set_html_autoescape(template_name.ends_with(".html") ||
                                  template_name.ends_with(".svg"));
  environment.set_line_statement("%%");  // The default, ##, is a Markdown heading.
  environment.add_callback("fixed", 2, [](inja::Arguments& arguments) {
    return fmt::format("{:.{}f}", arguments[0]->get<double>(), arguments[1]->get<int>());
  });
  return environment.render_file(template_name, nlohmann::json::parse(to_text(data, -1)));
}

}  // namespace phyto
