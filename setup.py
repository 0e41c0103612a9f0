"""Finds the packages, which pyproject.toml cannot do where folders are installed under other names."""

from setuptools import find_packages, setup

FOLDERS = {"acecs": "acecs"} | {f"acecs.{name}": name for name in ("assets", "bench", "components", "systems")}
LEFT_OUT = ["generators"]  # They write into a checkout.

packages = list(FOLDERS)
for package, folder in FOLDERS.items():
    packages += [f"{package}.{name}" for name in find_packages(folder, exclude=LEFT_OUT)]

setup(packages=packages, package_dir=FOLDERS)
