"""Sphinx's settings. Every script, style and font comes from the site itself."""

project = html_title = "minitheano"
extensions = ["myst_nb", "sphinx_copybutton"]

myst_heading_anchors = 4
myst_enable_extensions = ["dollarmath"]
myst_dmath_allow_space = myst_dmath_allow_digits = False
nb_execution_mode = "force"
nb_execution_in_temp = nb_execution_raise_on_error = True
nb_execution_timeout = 300
highlight_language = "text"
add_module_names = False
toc_object_entries_show_parents = "hide"
copybutton_exclude = ".linenos, .gp, .go"

html_theme = "furo"
html_static_path = ["static"]
html_copy_source = html_show_copyright = False
html_theme_options = {"top_of_page_buttons": []}
templates_path = ["templates"]
html_sidebars = {
    "**": [
        f"sidebar/{part}.html"
        for part in ["brand", "search", "scroll-start", "playground", "navigation", "scroll-end"]
    ]
}

# Sphinx loads this script on the pages that have mathematics. It typesets them with KaTeX.
mathjax_path = "maths.js"
mathjax_options = {"type": "module"}
html_css_files = ["site.css"]
