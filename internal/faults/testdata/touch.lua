-- Describes a key, writes to it, and describes it again, all in one step. So the test knows
-- exactly which value each write met, whatever rdtop was doing.
local key, verb, kind, size, token, ttl = KEYS[1], ARGV[1], ARGV[2], tonumber(ARGV[3]), ARGV[4], tonumber(ARGV[5])
local call = redis.call

local function now()
  local time = call('time')
  return time[1] * 1000 + math.floor(time[2] / 1000)
end

local function expiry()
  if call('pttl', key) < 0 then return 0 end
  local exact = redis.pcall('pexpiretime', key)
  if type(exact) == 'number' then return exact end
  while true do
    local before, left = now(), call('pttl', key)
    if now() == before then return before + left end
  end
end

local function sorted(items)
  table.sort(items)
  return items
end

local readers = {
  string = function() return { call('get', key) } end,
  list = function() return call('lrange', key, 0, -1) end,
  set = function() return sorted(call('smembers', key)) end,
  zset = function() return call('zrange', key, 0, -1, 'withscores') end,
  hash = function()
    local flat, fields = call('hgetall', key), {}
    for i = 1, #flat, 2 do fields[#fields + 1] = flat[i] .. '=' .. flat[i + 1] end
    return sorted(fields)
  end,
  stream = function()
    local items = {}
    for i, entry in ipairs(call('xrange', key, '-', '+')) do items[i] = entry[1] .. '=' .. table.concat(entry[2], ',') end
    for _, group in ipairs(call('xinfo', 'groups', key)) do
      local name, lastDelivered = group[2], group[8]
      items[#items + 1] = name .. '@' .. lastDelivered
      for _, pending in ipairs(call('xpending', key, name, '-', '+', 100)) do items[#items + 1] = pending[1] .. '>' .. pending[2] end
    end
    return items
  end,
}

local function describe()
  local found = call('type', key).ok
  if found == 'none' then return '', 0 end
  local items = readers[found]()
  return found .. '/' .. #items .. '/' .. redis.sha1hex(table.concat(items, '\n')), expiry()
end

local adders = {
  string = function(item) call('append', key, string.rep(item, 16)) end,
  list = function(item) call('rpush', key, item) end,
  set = function(item) call('sadd', key, item) end,
  zset = function(item, n) call('zadd', key, n / 2, item) end,
  hash = function(item, n) call('hset', key, item, n) end,
  stream = function(item) call('xadd', key, call('xlen', key) + 1 .. '-1', 'item', item) end,
}

local function add()
  for n = 1, size do adders[kind](token .. '\255\0' .. n, n) end
end

local function setTTL()
  if ttl > 0 then call('pexpire', key, ttl) else call('persist', key) end
end

local content, expiresAt = describe()
if verb == 'look' then return { content, expiresAt, content, expiresAt } end

if verb == 'delete' then
  call('del', key)
elseif verb == 'expire' then
  setTTL()
elseif verb == 'update' and content ~= '' then
  kind = call('type', key).ok
  add()
else
  call('del', key)
  add()
  if kind == 'stream' then
    call('xgroup', 'create', key, 'readers', '1-1')
    call('xclaim', key, 'readers', 'reader', 0, '1-1', 'force', 'justid')
  end
  setTTL()
end
return { content, expiresAt, describe() }
