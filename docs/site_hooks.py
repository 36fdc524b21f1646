"""For MkDocs, whose code blocks take no title: name the file in a line above the block."""

import re


def on_page_markdown(markdown, **_):
    return re.sub(r'^```(\w+) title="(.+?)"$', r"`\2`:\n\n```\1", markdown, flags=re.M)
