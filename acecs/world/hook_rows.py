"""Writing a hook as the row that kernels read."""

from acecs.assets import hooks
from acecs.components.tables.content import Action
from acecs.components.tables.state import State
from acecs.systems.particles.pool_sets import RESIZED, allow_variant

_ACTIONS: dict[type[hooks.BaseHook], Action] = {
    **dict.fromkeys((hooks.NoOp, hooks.AnimationDone, hooks.ReplaceObject), Action.NOTHING),
    **dict.fromkeys((hooks.Sound, hooks.SoundTable, hooks.SoundTweaked, hooks.Attack), Action.EVENT),
    **dict.fromkeys((hooks.SetLight, hooks.Ethereal), Action.EVENT),
    **dict.fromkeys((hooks.Transparent, hooks.TransparentPart), Action.TRANSLUCENCY),
    **dict.fromkeys((hooks.Luminous, hooks.LuminousPart), Action.LUMINOSITY),
    **dict.fromkeys((hooks.Diffuse, hooks.DiffusePart), Action.DIFFUSE),
    **dict.fromkeys((hooks.TextureVelocity, hooks.TextureVelocityPart), Action.SCROLL),
    hooks.Scale: Action.SCALE,
    hooks.CreateParticle: Action.CREATE,
    hooks.CreateBlockingParticle: Action.CREATE_BLOCKING,
    hooks.DestroyParticle: Action.DESTROY,
    hooks.StopParticle: Action.STOP,
    hooks.NoDraw: Action.NO_DRAW,
    hooks.DefaultScript: Action.OWN_DEFAULT,
    hooks.DefaultScriptPart: Action.CHILD_DEFAULT,
    **dict.fromkeys((hooks.CallPES, hooks.CallOne), Action.CALL),
    hooks.SetOmega: Action.OMEGA,
}
_ON_EMITTER = {Action.CREATE, Action.CREATE_BLOCKING, Action.DESTROY, Action.STOP}
_RAMPS = {Action.TRANSLUCENCY, Action.LUMINOSITY, Action.DIFFUSE, Action.SCALE}
_NEED_A_PART = (hooks.TransparentPart, hooks.LuminousPart, hooks.DiffusePart, hooks.TextureVelocityPart)


def write_hook(state: State, row: int, hook: hooks.BaseHook) -> None:
    """All but its target."""
    written = state.content.hooks[row]
    written.action, written.time, written.direction = _ACTIONS[type(hook)], hook.time, hook.direction
    written.part, written.id, written.on = (
        getattr(hook, "part", -1),
        getattr(hook, "id", 0),
        getattr(hook, "on", False),
    )
    if (isinstance(hook, _NEED_A_PART) and hook.part < 0) or (isinstance(hook, hooks.CallPES) and not hook.script):
        written.action = Action.NOTHING
    written.on_emitter, written.is_ramp = written.action in _ON_EMITTER, written.action in _RAMPS
    written.queues_here = written.action in (Action.CALL, Action.OWN_DEFAULT)
    written.switches_light = isinstance(hook, hooks.SetLight)
    match hook:
        case hooks.Ramp():
            written.start, written.end, written.duration = hook.start, hook.end, hook.duration
        case hooks.Scale():
            allow_variant(state, RESIZED)
            written.end, written.duration = hook.end, hook.duration
        case hooks.CreateParticle():
            written.vector[:] = hook.offset
        case hooks.CallPES() if hook.script:
            written.duration = hook.pause
        case hooks.SetOmega():
            written.vector[:] = hook.omega
        case hooks.TextureVelocity() | hooks.TextureVelocityPart():
            written.vector[:] = (hook.u_speed, hook.v_speed, 0.0)
