"""The command that writes edits back into a portal file."""

from pathlib import Path
from typing import Annotated

import typer

from acecs.cli.common import AsJson, Sources, open_assets, print_json, printable


def patch(
    output: Annotated[Path, typer.Option("--output", "-o", help="The portal file to write. It cannot be a source.")],
    sources: Sources = None,
    force: Annotated[bool, typer.Option("--force", help="Replace the output if it exists.")] = False,
    as_json: AsJson = False,
) -> None:
    """Copy a portal file, with packs' emitters, scripts and script tables in it. Untried in the game."""
    from acecs.assets.patch import patch_portal

    with open_assets(sources) as assets:
        try:
            patched = patch_portal(assets, output, overwrite=force)
        except FileExistsError as error:
            raise FileExistsError(f"{error}; give another -o, or --force to replace it") from None
    if as_json:
        print_json(patched)
        return
    lines = [f"Replaced {asset}" for asset in patched.replaced] + [f"Added {asset}" for asset in patched.added]
    lines += [f"Left out {asset}: landblocks are not in the portal file" for asset in patched.left_out]
    counts = f"{len(patched.replaced)} replaced, {len(patched.added)} added, {len(patched.unchanged)} unchanged"
    lines += [f"Wrote {output}: {counts}", "No one has tried a patched file in the game. Keep the original."]
    print(printable("\n".join(lines)))
