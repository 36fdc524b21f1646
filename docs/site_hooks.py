"""What the manual's site adds to the pages."""

import re

import biquarry as bq


def on_page_markdown(markdown, page, **_):
    if page.file.src_uri == "api.md":
        return "\n\n".join([markdown, *api_sections()])
    # MkDocs's code blocks take no title, so a line above the block names the file.
    return re.sub(r'^```(\w+) title="(.+?)"$', r"`\2`:\n\n```\1", markdown, flags=re.M)


def api_sections():
    """A directive of mkdocstrings for every public name."""
    for module in (bq, bq.plot, bq.kit, bq.testing):
        yield f"## {module.__name__}"
        for name in sorted({*module.__all__} - {"kit", "plot", "testing"}, key=str.lower):
            yield f"::: {module.__name__}.{name}\n    options:\n      heading_level: 3"
