-- Carries out one batch of store commands. RedisBatch.java writes the arguments and reads the reply.
--
-- KEYS: the format's key, the key that records a replica, a key that never exists, then every record and index that
-- a command names. A page also reads records that nobody could declare. While a cluster moves the slot they may have
-- left already; the key that never exists then makes Redis turn the whole call away before any of it runs.
-- ARGV: the format, the prefix of all keys, the terms and commands (packed), then what the commands carry, in order.
-- The reply: the time, how many replicas must hold the batch, then a result for each command that was answered.
-- A record's value: written-at and due (doubles), version (8 bytes), the index's name (counted), the bytes.
-- The line ahead of this text sets FULL when Redis is out of memory: then nothing new is created.

local GET, CREATE, REPLACE, REMOVE, PAGE, PAGE_DUE, POLL, COUNT = 1, 2, 3, 4, 5, 6, 7, 8
local ABSENT, APPLIED, NO_ROOM = 0, 1, 2
local AT_WRITE = -2 ^ 50
local MAX_REPLY_BYTES = 8 * 2 ^ 20

local call, KEYS, ARGV = redis.call, KEYS, ARGV
local pack, read, sub, byte = struct.pack, struct.unpack, string.sub, string.byte

local prefix, commands, carried = ARGV[2], ARGV[3], 3
local may_format, replicas_are_set, replicas, online, max_page_bytes, at = read('>BBHHI4', commands)

local format, replicated = unpack(call('MGET', KEYS[1], KEYS[2]))
if format and format ~= ARGV[1] then return redis.error_reply('FORMAT ' .. format) end
if replicated and replicas == 0 then
  if replicas_are_set == 1 then call('DEL', KEYS[2]) else replicas = 1 end
end
if replicas > online then
  return redis.error_reply('NOREPLICAS ' .. replicas .. ' must hold each write (oncegate.redis.replicas), and Redis has ' .. online)
end
if not format then
  if may_format == 0 then return redis.error_reply('UNFORMATTED shard') end
  call('SET', KEYS[1], ARGV[1])
end

local time = call('TIME')
local now = time[1] * 1000 + math.floor(time[2] / 1000)
local reply, reply_bytes = { now, 0 }, 0

-- Index changes are gathered, since one call for many members costs far less than a call for each.
local additions, removals, touched = {}, {}, {}

local function list_of(lists, index)
  local list = lists[index]
  if not list then
    list = {}
    lists[index] = list
  end
  return list
end

local function flush_indexes()
  for index, members in pairs(removals) do call('ZREM', KEYS[index], unpack(members)) end
  for index, entries in pairs(additions) do call('ZADD', KEYS[index], unpack(entries)) end
  additions, removals, touched = {}, {}, {}
end

-- Redis lets a key live through the millisecond of its expiry; a record is gone from its start.
local function live(value)
  if value and byte(value, 25) == 0 and read('>d', value, 9) <= now then return false end
  return value
end

-- Whole numbers as text; Redis would format a Lua number as a double, which is slow.
local function digits(number)
  return string.format('%d', number)
end

local function move(key, from, to, due)
  if touched[key] then flush_indexes() end
  touched[key] = true
  local member = sub(key, #prefix + 1)
  if from ~= 0 and from ~= to then
    local members = list_of(removals, from)
    members[#members + 1] = member
  end
  if to ~= 0 then
    local entries = list_of(additions, to)
    entries[#entries + 1] = digits(due)
    entries[#entries + 1] = member
  end
end

local function put(key, from, to, due, body)
  if due < AT_WRITE / 2 then due = due - AT_WRITE + now end
  local value = pack('>dd', now, due) .. body
  if to == 0 then
    call('SET', key, value, 'PXAT', digits(math.max(due, 1)))
  else
    call('SET', key, value)
  end
  if from ~= 0 or to ~= 0 then move(key, from, to, due) end
  return APPLIED
end

local function on_key(kind, key, from, to, due, version, body)
  if kind >= REPLACE then
    -- The head is enough to compare versions, and Lua hashes every byte that it is handed.
    local head = call('GETRANGE', key, '0', '24')
    if sub(head, 17, 24) == version and live(head) then
      if kind == REPLACE then return put(key, from, to, due, body) end
      call('DEL', key)
      if from ~= 0 then move(key, from, 0) end
      return APPLIED
    end
  end
  local value = live(call('GET', key))
  if not value then
    if kind ~= CREATE then return ABSENT end
    return FULL and NO_ROOM or put(key, 0, to, due, body)
  end
  reply_bytes = reply_bytes + #value
  return value
end

local function rank_after(index, due, member)
  if member == '' then return call('ZCOUNT', index, '-inf', '(' .. digits(due)) end
  -- The member may have moved since. A stand-in finds its old spot in one step, however many share its time.
  local stand_in = member .. '\0'
  call('ZADD', index, digits(due), stand_in)
  local rank = call('ZRANK', index, stand_in)
  call('ZREM', index, stand_in)
  return rank
end

-- Returns the next due time (false for none), then a key and a value for each record.
local function page(index, only_due, limit, after_due, after_member)
  local first = rank_after(index, after_due, after_member)
  local count = limit
  if only_due then count = math.min(limit, call('ZCOUNT', index, '-inf', digits(now)) - first) end
  local found, bytes, taken = { false }, 0, 0
  if count > 0 then
    for _, member in ipairs(call('ZRANGE', index, first, first + count - 1)) do
      if bytes > max_page_bytes then break end
      local value = call('GET', prefix .. member)
      if value then
        found[2 * taken + 2], found[2 * taken + 3] = member, value
        bytes, taken = bytes + #value, taken + 1
      else
        -- Only a hand at the keyboard deletes a record without its place, but that must not block the index.
        call('ZREM', index, member)
      end
    end
  end
  local following = call('ZRANGE', index, first + taken, first + taken, 'WITHSCORES')[2]
  if following then found[1] = tonumber(following) end
  reply_bytes = reply_bytes + bytes
  return found
end

local answered, only_polls = 2, true
while at <= #commands and reply_bytes <= MAX_REPLY_BYTES do
  local kind, key, from, to, due, version
  kind, key, from, to, due, version, at = read('>BHHHdc8', commands, at)
  local body
  if kind ~= GET and kind ~= REMOVE and kind ~= COUNT then
    carried = carried + 1
    body = ARGV[carried]
  end
  answered = answered + 1
  only_polls = only_polls and kind == POLL
  if kind <= REMOVE then
    reply[answered] = on_key(kind, KEYS[key], from, to, due, version, body)
  else
    flush_indexes()
    -- A page's limit travels in the field that a write uses for its old index.
    reply[answered] = kind == COUNT and call('ZCARD', KEYS[key]) or page(KEYS[key], kind ~= PAGE, from, due, body)
  end
end
flush_indexes()

-- WAIT covers only its own connection's writes, and even a read may have seen what no replica holds yet.
if replicas > 0 and not (only_polls and reply_bytes == 0 and replicated) then
  call('SET', KEYS[2], '1')
  reply[2] = replicas
end
return reply
