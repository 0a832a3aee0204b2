-- An entity for each object that is near a player.
--
-- Luanti never saves these entities. Spawnworker alone remembers what is alive, so a restart or an
-- unloaded map block doubles nothing: the entity is made again from its object.

local reports = ...

local NEAR = 64
local LOWEST, HIGHEST = -32, 96 -- unless the object's area has a z range
local SWEEP_SECONDS = 0.5

local entities = {objects = {}}
local objects = entities.objects
-- By id: its entity; whether its ground is being looked for; whether it has left this world.
local shown, searching, gone = {}, {}, reports.unsent_deaths()

minetest.register_entity("spawnworker:object", {
	initial_properties = {
		static_save = false,
		visual = "cube",
		visual_size = {x = 0.8, y = 1, z = 0.8},
		selectionbox = {-0.4, -0.5, -0.4, 0.4, 0.5, 0.4},
	},
	on_activate = function(self, id)
		local object = objects[id]
		if not object then -- such as by /spawnentity
			self.object:remove()
			return
		end
		local texture = object.props.texture or "unknown_object.png"
		self.id = id
		self.object:set_properties({
			nametag = object.type,
			hp_max = object.props.health or 1,
			textures = {texture, texture, texture, texture, texture, texture},
		})
		self.object:set_hp(object.props.health or 1)
		self.object:set_yaw(math.rad(object.heading or 0))
	end,
	on_death = function(self, killer)
		gone[self.id] = true
		reports.taken(objects[self.id], killer and killer:is_player() and killer:get_player_name() or nil)
	end,
})

local function position_of(object)
	return vector.new(object.at[1], object.at[3], object.at[2])
end

local function needs_ground(object)
	return not object.at[3] or object.z_range
end

local function hide(id)
	if shown[id] then
		shown[id]:remove()
		shown[id] = nil
	end
end

-- The position on top of the highest solid node, unless that is under a liquid.
local function ground(top, bottom)
	for y = top.y, bottom.y, -1 do
		local node = minetest.registered_nodes[minetest.get_node({x = top.x, y = y, z = top.z}).name]
		if not node or node.liquidtype ~= "none" or (node.walkable and y == top.y) then
			return nil
		elseif node.walkable then
			return vector.new(top.x, y + 1, top.z)
		end
	end
end

local function drop_to_ground(object)
	local range = object.z_range or {LOWEST, HIGHEST}
	local top = vector.new(object.at[1], math.floor(range[2]), object.at[2])
	local bottom = vector.new(top.x, math.ceil(range[1]) - 1, top.z)
	local is_whole = true
	searching[object.id] = true
	minetest.emerge_area(vector.round(bottom), vector.round(top), function(_, action, remaining)
		is_whole = is_whole and action ~= minetest.EMERGE_CANCELLED and action ~= minetest.EMERGE_ERRORED
		if remaining > 0 then
			return
		end
		searching[object.id] = nil
		if not is_whole or objects[object.id] ~= object or not needs_ground(object) then
			return
		end
		local position = ground(top, bottom)
		if position then
			object.at, object.z_range = {position.x, position.z, position.y}, nil
			reports.grounded(object.id, position)
		else
			gone[object.id] = true
			reports.rejected(object.id)
		end
	end)
end

local function is_near(object, positions)
	for _, position in ipairs(positions) do
		if math.hypot(position.x - object.at[1], position.z - object.at[2]) <= NEAR then
			return true
		end
	end
end

local function sweep()
	local positions = {}
	for _, player in ipairs(minetest.get_connected_players()) do
		table.insert(positions, player:get_pos())
	end
	for id, object in pairs(objects) do
		local is_shown = shown[id] and shown[id]:get_pos()
		if not object.at or object.parent or not is_near(object, positions) then
			hide(id)
		elseif not (is_shown or gone[id] or searching[id]) then
			if needs_ground(object) then
				drop_to_ground(object)
			elseif minetest.compare_block_status(position_of(object), "active") then
				shown[id] = minetest.add_entity(position_of(object), "spawnworker:object", id)
			end
		end
	end
	minetest.after(SWEEP_SECONDS, sweep)
end

minetest.after(0, sweep)

-- Adds an object, or takes in its new position.
function entities.put(object)
	objects[object.id] = object
	if not object.at or object.parent or not object.at[3] then
		hide(object.id)
	elseif shown[object.id] then
		shown[object.id]:set_pos(position_of(object))
	end
end

function entities.forget(id)
	hide(id)
	objects[id], gone[id] = nil, nil
end

function entities.replace_all(snapshot)
	local live = {}
	for _, object in ipairs(snapshot) do
		live[object.id] = true
		entities.put(object)
	end
	for id in pairs(objects) do
		if not live[id] then
			entities.forget(id)
		end
	end
end

return entities
