-- Plays one scene of a Spawnworker instance in this world.

local http = minetest.request_http_api()
assert(http, "Add spawnworker to the setting secure.http_mods.")

local function setting(name, default)
	return minetest.settings:get("spawnworker." .. name) or default
end

local function part(name, ...)
	return assert(loadfile(minetest.get_modpath("spawnworker") .. "/" .. name .. ".lua"))(...)
end

-- For other mods: register_on_taken(function(object, player_name) ... end) is called once
-- Spawnworker has confirmed that this server won the object. Hand out loot there.
spawnworker = {on_taken = {}}

function spawnworker.register_on_taken(callback)
	table.insert(spawnworker.on_taken, callback)
end

local scene = setting("scene", "overworld")
local call = part("api", http, {
	url = setting("url", "http://127.0.0.1:8000"),
	token = assert(minetest.settings:get("secure.spawnworker_token"), "Set secure.spawnworker_token."),
	game = setting("game", "glade"),
	instance = setting("instance", "luanti"),
})
local reports = part("reports", call, scene)
local entities = part("entities", reports)

minetest.after(0, part("mirror", call, scene, entities))
