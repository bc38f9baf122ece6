"""Sphinx configuration. From the top of the checkout: `sphinx-build -W -c docs . build/site`."""

import sys
from pathlib import Path

import quantics

sys.path.insert(0, str(Path(__file__).with_name("_site")))

project = html_title = "quantics"
release = quantics.__version__
extensions = [
    "myst_nb",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
    "navigation",
    "reference",
]

# The source directory is the whole checkout, so that a relative link works both there and on the site.
root_doc = "docs/index"
include_patterns = ["docs/**.md", "tables/**.md", "notebooks/*.md", "notebooks/*.ipynb"]
exclude_patterns = [".*", "**/.*", "build"]
templates_path = ["_site"]
html_additional_pages = {"index": "redirect.html"}

myst_enable_extensions = ["dollarmath"]
myst_dmath_double_inline = True
# A result in a notebook is HTML with its formulas between dollar signs, as Jupyter reads them.
myst_mathjax_classes = "math|text_html"
mathjax4_config = {"tex": {"inlineMath": [["\\(", "\\)"], ["$", "$"]]}}
myst_heading_anchors = 3
nb_execution_mode = "off"
nb_render_markdown_format = "myst"
smartquotes = False

default_role = "literal"
add_module_names = False
autodoc_typehints = "none"
napoleon_google_docstring = False
napoleon_use_ivar = True
napoleon_use_param = False
napoleon_custom_sections = [("Attributes", "params_style"), ("Methods", "params_style")]
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["_site/static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False
copybutton_prompt_text = r">>> |\.\.\. |\$ "
copybutton_prompt_is_regexp = True
