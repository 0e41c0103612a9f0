"""What PyInstaller needs to freeze a game. It finds this through an entry point, so a game never imports it."""

from pathlib import Path


def hook_folders() -> list[str]:
    return [str(Path(__file__).parent)]
