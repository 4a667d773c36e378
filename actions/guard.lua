-- Writes each key only if it is still as the job saw it. It has no shebang, so that it runs
-- on a full server, and declares no keys, so that it may cross a cluster node's slots.
-- The reply is hits, misses and commands, then a code or an error message for each key.
local WRITTEN, GONE, CHANGED = 0, 1, 2
local expiryCommand, slack = ARGV[1], tonumber(ARGV[2])
local wantedType, minIdle, minSize, samples = ARGV[3], tonumber(ARGV[4]), tonumber(ARGV[5]), ARGV[6]
local call, sha1, type = redis.pcall, redis.sha1hex, type
local hits, misses, commands = 0, 0, 0

local function lookUp(...)
  local reply = call(...)
  commands, hits = commands + 1, hits + 1
  return reply
end

local function attempt(name, expected, reader, digest, verb, operand)
  local expiry = call(expiryCommand, name)
  if type(expiry) == 'table' then return expiry.err end
  commands = commands + 1
  if expiry == -2 then
    misses = misses + 1
    return GONE
  end
  hits = hits + 1
  if expiry ~= expected and (expiry == -1 or expiry > expected or expiry < expected - slack) then return CHANGED end

  if minIdle > 0 then
    local idle = lookUp('object', 'idletime', name)
    if type(idle) ~= 'number' or idle < minIdle then return CHANGED end
  end
  if wantedType ~= '' and lookUp('type', name).ok ~= wantedType then return CHANGED end
  if minSize > 0 then
    local size = call('memory', 'usage', name, 'samples', samples)
    commands = commands + 1
    if type(size) ~= 'number' or size < minSize then return CHANGED end
  end
  if reader ~= '' then
    local value = lookUp(reader, name)
    if type(value) == 'table' then
      if value.err then return value.err end
      value = value[1]
    end
    if not value or sha1(value) ~= digest then return CHANGED end
  end

  local reply
  if verb == 'rename' then
    reply = call(verb, operand, name)
  elseif operand ~= '' then
    reply = call(verb, name, operand)
  else
    reply = call(verb, name)
  end
  commands = commands + 1
  if type(reply) == 'table' and reply.err then return reply.err end
  if reply == 0 and verb ~= 'persist' then return CHANGED end
  return WRITTEN
end

local results, count = { 0, 0, 0 }, 3
for i = 7, #ARGV, 6 do
  count = count + 1
  results[count] = attempt(ARGV[i], tonumber(ARGV[i + 1]), ARGV[i + 2], ARGV[i + 3], ARGV[i + 4], ARGV[i + 5])
end
results[1], results[2], results[3] = hits, misses, commands
-- The values read count toward maxmemory until they are collected.
collectgarbage()
return results
