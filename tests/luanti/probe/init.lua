-- A world of stairs with a pond, and the test's eyes and hands in it.

local folder = minetest.get_worldpath()
minetest.register_node("probe:stone", {})
minetest.register_node("probe:water", {walkable = false, liquidtype = "source"})

minetest.register_on_generated(function(low, high)
	local voxels, from, to = minetest.get_mapgen_object("voxelmanip")
	local data, area = voxels:get_data(), VoxelArea:new({MinEdge = from, MaxEdge = to})
	local stone, water = minetest.get_content_id("probe:stone"), minetest.get_content_id("probe:water")
	for x = low.x, high.x do
		local top = math.floor(x % 32 / 4)
		for y = low.y, math.min(high.y, top) do
			for z = low.z, high.z do
				data[area:index(x, y, z)] = (y == top and x > 4) and water or stone
			end
		end
	end
	voxels:set_data(data)
	voxels:write_to_map()
end)

local loot, done = {}, 0
spawnworker.register_on_taken(function(object, player)
	table.insert(loot, object.id .. " " .. player)
end)

local orders = {}

function orders.go(player, x)
	player:set_pos({x = tonumber(x), y = 9, z = 0})
end

function orders.kill(player, id)
	for _, entity in pairs(minetest.luaentities) do
		if entity.id == id then
			entity.object:punch(player, 1, {full_punch_interval = 1, damage_groups = {fleshy = 99}})
		end
	end
end

minetest.register_globalstep(function()
	local player, file = minetest.get_connected_players()[1], io.open(folder .. "/order")
	if file then
		local verb, argument = file:read("*a"):match("(%S+) (%S+)")
		file:close()
		if player then
			os.remove(folder .. "/order")
			orders[verb](player, argument)
			done = done + 1
		end
	end
	local seen = {}
	for _, entity in pairs(minetest.luaentities) do
		local at = entity.object:get_pos()
		if at then
			table.insert(seen, {id = entity.id, at = {at.x, at.z, at.y}})
		end
	end
	minetest.safe_file_write(folder .. "/seen", minetest.write_json({entities = seen, loot = loot, done = done}))
end)
