"""A new plugin package, from the templates in package/."""

import re
from pathlib import Path
from string import Template

from biquarry.model.errors import InputError
from biquarry.plugin.interfaces import Miner
from biquarry.plugin.registry import registry

_TEMPLATES = Path(__file__).with_name("package")


def write_package(name: str, folder: Path) -> Path:
    """Write the package of a miner into a new or empty folder. Returns its module's file."""
    if not re.fullmatch(r"[a-z][a-z0-9]*([-_][a-z0-9]+)*", name):
        raise InputError(
            f"{name!r} is no name for a package. Use lower-case words, as in my-miner."
        )
    if name in registry().classes[Miner.kind] or name in ("plugins", "evaluators"):
        raise InputError(f"The name {name!r} is in use. Choose another.")
    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise InputError(f"{folder} exists already. Choose another folder with -o.")
    words = re.split("[-_]", name)
    module = "_".join(["biquarry", *words])
    title = "".join(word.title() for word in words if word != "miner") + "Miner"
    title = "New" * (title == "Miner" or not title.isidentifier()) + title
    names = {"name": name, "module": module, "cls": title}

    folder.mkdir(parents=True, exist_ok=True)
    for template in _TEMPLATES.glob("*.template"):
        text = Template(template.read_text("utf-8")).substitute(names)
        (folder / template.stem.replace("module", module)).write_text(text, "utf-8")
    return folder / f"{module}.py"
