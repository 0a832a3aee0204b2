-- Tells Spawnworker of deaths, ground heights and players.
--
-- A report stays in a file of the world until it is answered, and keeps its idempotency key. So
-- neither an outage nor a crash of this server loses a death, or counts one twice.

local call, scene = ...

local FILE = minetest.get_worldpath() .. "/spawnworker.txt"
local PRESENCE_SECONDS = 1
local RETRY_SECONDS = 5

local function load()
	local file = io.open(FILE)
	if not file then
		return {queue = {}, players = {}}
	end
	local text = file:read("*a")
	file:close()
	return assert(minetest.deserialize(text), FILE .. " is damaged.")
end

local kept = load()
local is_sending = false
local reports = {}

local function save()
	minetest.safe_file_write(FILE, minetest.serialize(kept))
end

local function send_next()
	local entry = kept.queue[1]
	is_sending = entry ~= nil
	if not entry then
		return
	end
	call({method = "POST", path = "/reports", body = entry.body, key = entry.key}, function(status, receipt)
		if status == 401 or status == 403 then -- it will go through once the token is mended
			minetest.after(RETRY_SECONDS, send_next)
			return
		end
		table.remove(kept.queue, 1)
		save()
		if entry.taken and status == 200 and #receipt.removed > 0 then
			for _, callback in ipairs(spawnworker.on_taken) do
				callback(entry.taken, entry.by)
			end
		end
		send_next()
	end)
end

local function enqueue(report, taken)
	local key = minetest.encode_base64(SecureRandom():next_bytes(18))
	table.insert(kept.queue, {key = key, body = minetest.write_json(report), taken = taken, by = report.by})
	save()
	if not is_sending then
		send_next()
	end
end

-- Luanti's height is y, and Spawnworker's is the third coordinate.
local function point(position)
	return {position.x, position.z, position.y}
end

function reports.taken(object, player_name)
	enqueue({removed = {object.id}, by = player_name}, object)
end

function reports.grounded(id, position)
	enqueue({corrected = {{id = id, at = point(position)}}})
end

function reports.rejected(id)
	enqueue({rejected = {id}})
end

-- The ids of objects whose deaths Spawnworker has yet to hear of.
function reports.unsent_deaths()
	local ids = {}
	for _, entry in ipairs(kept.queue) do
		if entry.taken then
			ids[entry.taken.id] = true
		end
	end
	return ids
end

-- Where everyone is, and who has left. It is not queued: the next one says it better.
local function report_presence()
	local here, positions, left, has_joined = {}, {}, {}, false
	for _, player in ipairs(minetest.get_connected_players()) do
		local name = player:get_player_name()
		has_joined = has_joined or not kept.players[name]
		here[name], kept.players[name] = true, true
		table.insert(positions, {id = name, scene = scene, at = point(player:get_pos())})
	end
	for name in pairs(kept.players) do
		if not here[name] then
			table.insert(left, name)
		end
	end
	if has_joined then
		save() -- so that after a crash they are reported as having left
	end
	if #positions + #left == 0 then
		minetest.after(PRESENCE_SECONDS, report_presence)
		return
	end
	local body = minetest.write_json({positions = positions, left = left})
	call({method = "POST", path = "/reports", body = body}, function(status)
		if status == 200 then
			kept.players = here
		end
		minetest.after(status == 200 and PRESENCE_SECONDS or RETRY_SECONDS, report_presence)
	end)
end

minetest.after(0, function()
	if not is_sending then
		send_next()
	end
	report_presence()
end)

return reports
