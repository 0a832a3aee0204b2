-- Returns a function that starts the instance, takes a snapshot, and follows the feed for ever.

local call, scene, entities = ...

local PAUSE_AFTER_REFUSAL = 5

local start

local function apply(event)
	if event.kind == "spawned" then
		entities.put(event.object)
	elseif event.kind == "removed" or (event.kind == "moved" and event.scene ~= scene) then
		entities.forget(event.id)
	elseif event.kind == "moved" then
		local object = event.object or entities.objects[event.id]
		if object then
			object.at, object.parent, object.z_range = event.at, event.parent, nil
			entities.put(object)
		end
	elseif event.kind == "updated" and entities.objects[event.id] then
		entities.objects[event.id].props = event.props
	end
end

local function follow(cursor)
	call({path = "/feed", query = {cursor = cursor, scene = scene, wait = 25}}, function(status, page)
		if status ~= 200 then -- the cursor is stale, or the instance was stopped
			minetest.after(1, start)
			return
		end
		for _, event in ipairs(page.events) do
			apply(event)
		end
		follow(page.cursor)
	end)
end

local function take_snapshot()
	call({path = "/objects", query = {scene = scene}}, function(status, snapshot)
		if status ~= 200 then
			minetest.after(PAUSE_AFTER_REFUSAL, start)
			return
		end
		entities.replace_all(snapshot.objects)
		follow(snapshot.cursor)
	end)
end

function start()
	call({method = "PUT", body = "{}"}, function(status)
		if status < 300 then
			take_snapshot()
		else
			minetest.after(PAUSE_AFTER_REFUSAL, start)
		end
	end)
end

return start
