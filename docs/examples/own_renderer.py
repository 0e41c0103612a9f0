"""A renderer of your own: it reads the buffers and draws each particle as a disc, into fountain.png."""

from PIL import Image, ImageDraw

import acecs

world = acecs.World(up="y", units_per_meter=150)
world.play_at("sparks", (200, 40))
world.step(2.0)

buffers = world.buffers()  # `instances` is one contiguous array, ready to upload as it is.
instances = buffers.instances
positions = (instances["position"] + buffers.origin) @ buffers.basis.T

picture = Image.new("RGB", (400, 400))
draw = ImageDraw.Draw(picture, "RGBA")
for (x, y, _), instance in zip(positions, instances, strict=True):
    name = world.meshes[instance["mesh"]]
    mesh = world.assets.mesh(name) if name else acecs.Mesh()
    radius = 150 * mesh.size[0] * float(instance["scale"]) / 2
    draw.circle((x, 400 - y), radius, fill=(255, 190, 90, round(255 * (1 - instance["translucency"]))))
picture.save("fountain.png")
print(f"drew {len(instances)} particles")
