"""Definitions as people write them. A test runs this, and the type check must accept it."""

import numpy as np

from acecs import Appearance, EmitterDef, Mesh, Pack, Part, Script, Setup, Surface, hooks, load


class Vector:
    """As pygame's is."""

    def __len__(self) -> int:
        return 3

    def __getitem__(self, index: int) -> float:
        return (1.0, 2.0, 3.0)[index]


pack = Pack(
    meshes={
        "dot": Mesh(size=0.3, flipbook=[2, 2]),
        "chip": Mesh(surfaces=[Surface(vertices=np.eye(3), triangles=[[0, 1, 2]])]),
    },
    emitters={
        "sparks": EmitterDef(
            velocity=Vector(),
            acceleration=[0, 0, -9.8],
            shape="box",
            box=1,
            scale_over_life=2,
            opacity_over_life=[[0, 1], [1, 0]],
            color_over_life="#ff0000",
            colors=["#ff0000", "#00ff00"],
            at_birth=Appearance(scale=[1, 2], red=0.5),
            collide={"bounce": 0.3},
            beam=True,
        )
    },
    scripts={"go": Script(hooks=[hooks.CreateParticle(emitter="sparks", offset=np.ones(3))])},
    setups={
        "thing": Setup(
            parts=[Part(scale=2, rotation={"degrees": 90}), Part(rotation=90)], holding={"RightHand": {"part": 0}}
        )
    },
)
assets = load(pack)
size: tuple[float, float] = assets.mesh("dot").size
velocity: tuple[float, float, float] = assets.emitter("sparks").velocity
