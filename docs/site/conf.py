"""Sphinx's settings for `./dev site`."""

import sys
from pathlib import Path

sys.path.append(str(Path(__file__).parents[2] / "utils"))

project = html_title = "Kybos"
exclude_patterns = ["examples"]
extensions = [
    "myst_parser",
    "site_pages",
    "sphinx.ext.autodoc",
    "sphinx.ext.napoleon",
    "sphinx_copybutton",
]

# Links to headings then work here as they do in the repository.
myst_heading_anchors = 4
# Docstrings put code between single backquotes, as Markdown does.
default_role = "code"
napoleon_numpy_docstring = False
autodoc_member_order = "alphabetical"
autodoc_typehints = "none"
autodoc_preserve_defaults = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_static_path = ["static"]
html_css_files = ["kybos.css"]
html_copy_source = html_show_copyright = html_show_sphinx = False
copybutton_exclude = ".linenos, .gp, .go"
