-- Returns call(request, done), for paths under the instance.
-- It tries again until Spawnworker answers, and then calls done(status, answer).

local http, config = ...

local LONGEST_PAUSE = 5

local function escaped(text)
	return (text:gsub("[^%w._-]", function(byte) return ("%%%02X"):format(byte:byte()) end))
end

local instance_url = ("%s/api/v1/games/%s/instances/%s"):format(
	(config.url:gsub("/$", "")), escaped(config.game), escaped(config.instance))

local function url_of(request)
	local query = {}
	for name, value in pairs(request.query or {}) do
		table.insert(query, name .. "=" .. escaped(tostring(value)))
	end
	return instance_url .. (request.path or "") .. "?" .. table.concat(query, "&")
end

local function call(request, done, pause)
	local headers = {"Authorization: Bearer " .. config.token, "Content-Type: application/json"}
	if request.key then
		table.insert(headers, "Idempotency-Key: " .. request.key)
	end
	-- Luanti 5.6 reuses its connections, and one that has sent a PUT sends nothing else afterwards.
	if request.method == "PUT" then
		table.insert(headers, "X-HTTP-Method-Override: PUT")
	end
	http.fetch({
		url = url_of(request),
		method = request.method and "POST" or "GET",
		data = request.body,
		extra_headers = headers,
		timeout = 40,
	}, function(result)
		if not result.succeeded or result.code == 429 or result.code >= 500 then
			pause = math.min((pause or 0.25) * 2, LONGEST_PAUSE)
			minetest.after(pause, call, request, done, pause)
			return
		end
		local answer = minetest.parse_json(result.data) or {}
		if result.code >= 400 then
			minetest.log("warning", "[spawnworker] " .. (answer.detail or result.code))
		end
		done(result.code, answer)
	end)
end

return call
