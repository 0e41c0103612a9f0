"""The script that an entity plays by itself."""

from acecs.assets import AssetId, asset_id
from acecs.components import checks
from acecs.components.base import Binding, Component
from acecs.components.tables.objects import ObjectRow


def _checked_wait(seconds: float | None) -> float | None:
    return None if seconds is None else checks.number("refire_after", seconds)


class DefaultScript(Component):
    """A script that plays when the component joins an entity. Removing the component stops it.

    With `refire_after`, it plays again so many seconds after it has ended. Raises `ValueError` or `TypeError` for a bad
    value.
    """

    __slots__ = ("_refire_after", "_script")

    def __init__(self, script: AssetId, *, refire_after: float | None = None) -> None:
        self.binding, self._script, self._refire_after = None, asset_id(script), _checked_wait(refire_after)

    @classmethod
    def already_playing(cls, script: AssetId, binding: Binding) -> DefaultScript:
        """That of a Setup, made without the constructor's checks: a spawn has to be cheap."""
        component = object.__new__(cls)
        component.binding, component._script = binding, script
        return component

    @property
    def script(self) -> AssetId:
        """The one that it plays."""
        return self._script

    @property
    def refire_after(self) -> float | None:
        """Seconds from the end of the effect to its replay; None, as in retail, for never."""
        return self._read()._refire_after

    @refire_after.setter
    def refire_after(self, seconds: float | None) -> None:
        self._write(self._set_refire, _checked_wait(seconds))

    def _set_refire(self, binding: Binding | None, seconds: float | None) -> None:
        self._refire_after = seconds
        if binding:
            binding.set_refire(seconds)

    def _start(self, binding: Binding) -> None:
        if self._script:
            binding.play_default(self._script)
        binding.set_refire(self._refire_after)

    def _stop(self, binding: Binding) -> None:
        binding.cancel_default()

    def _refresh(self, binding: Binding, owner: ObjectRow) -> None:
        seconds = owner.refire_after
        self._refire_after = None if seconds < 0 else seconds

    def __repr__(self) -> str:
        return f"DefaultScript({self.script!r}, refire_after={self.refire_after})"
