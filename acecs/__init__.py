"""acecs: an entity-component-system effects engine."""

from pathlib import Path

# In a checkout the subpackages stand beside this folder instead of inside it.
if not (Path(__file__).parent / "systems").is_dir():
    __path__.append(str(Path(__file__).parent.parent))
