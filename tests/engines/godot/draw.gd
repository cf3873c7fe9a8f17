extends SceneTree
## usage: godot --script draw.gd -- STEP...
## Draws levels from their cameras, with an exposure of 1. The steps are taken in order:
##
##     res://NAME.glb    Shows a level that the editor imported, in place of the last.
##     /NAME.glb         The same, loaded as a game would.
##     NAME.png          Saves a picture.
##     ball@X,Y,Z        Moves the ball.
##     GROUP=R,G,B       Sets a light group's weight.
##     own-ball          Replaces the node "ball" with one that is no part of the level.
##     move-level        Moves and turns the level, with its camera.
##     no-shadow-maps    Leaves the sun's shadows to its shadowmask.

var _level: LuxelScene
var _ball: Node3D


func _initialize() -> void:
	await process_frame
	for step in OS.get_cmdline_user_args():
		if step.ends_with(".png"):
			await process_frame
			await RenderingServer.frame_post_draw
			root.get_texture().get_image().save_png(step)
		else:
			_take(step)
	print("Done")
	OS.kill(OS.get_process_id()) # quit() can wait for ever on pipelines that Godot is still compiling.


func _take(step: String) -> void:
	if step.ends_with(".glb"):
		_show(load(step).instantiate() if step.begins_with("res://") else LuxelScene.load_file(step))
	elif "@" in step:
		var at := step.get_slice("@", 1).split_floats(",")
		_ball.global_position = _level.to_global(Vector3(at[0], at[1], at[2]))
	elif "=" in step:
		var rgb := step.get_slice("=", 1).split_floats(",")
		_level.set("light_groups/" + step.get_slice("=", 0), Color(rgb[0], rgb[1], rgb[2]))
	elif step == "own-ball":
		_replace_ball()
	elif step == "move-level":
		_level.transform = Transform3D(Basis(Vector3.UP, 2.0), Vector3(30, 4, -10))
	elif step == "no-shadow-maps":
		for sun: Light3D in _level.find_children("*", "DirectionalLight3D"):
			sun.shadow_enabled = false
	else:
		push_error("%s is no step" % step)


func _show(level: LuxelScene) -> void:
	for child in root.get_children():
		child.free()
	_level = level
	_level.exposure = 1.0
	_ball = _level.find_child("ball")
	root.add_child(_level)


func _replace_ball() -> void:
	var material := StandardMaterial3D.new()
	material.albedo_color = Color(0.8, 0.8, 0.8).linear_to_srgb()
	material.roughness = 0.6
	var ball := MeshInstance3D.new()
	ball.mesh = SphereMesh.new()
	ball.scale = Vector3.ONE * 0.6
	ball.material_override = material
	root.add_child(ball)
	_level.light_with_probes(ball)
	_ball.free()
	_ball = ball
