-- What the ledger's scripts share. KEYS[1] is the crawl's prefix, ARGV[1] the epoch that the
-- caller knows, ARGV[2] its worker id and ARGV[3] the script's own arguments as JSON.
local prefix, worker, args = KEYS[1], ARGV[2], cjson.decode(ARGV[3])
if (redis.call('GET', prefix .. 'epoch') or '') ~= ARGV[1] then return 'lost' end

local function count(name, amount)
  return redis.call('HINCRBY', prefix .. 'counts', name, amount)
end

-- A row without its entry: {serial, depth, live, tier, place, revision, host}. -1 stands for none.
local SERIAL, DEPTH, LIVE, TIER, PLACE, REVISION, HOST = 1, 2, 3, 4, 5, 6, 7
local function read(key)
  local row = redis.call('HGET', prefix .. 'rows', key)
  return row and cjson.decode(row)
end

local function score(row)
  return string.format('%.0f', row[TIER] * 2 ^ 50 + row[DEPTH] * 2 ^ 32 + row[SERIAL])
end

-- Rows that are queued and not leased wait by host. The hosts are ranked by their first row.
local function host_queue(live, host) return prefix .. 'queue:' .. live .. ':' .. host end

local function set_waiting(key, row, waiting)
  local queue, hosts = host_queue(row[LIVE], row[HOST]), prefix .. 'hosts:' .. row[LIVE]
  if waiting then
    redis.call('ZADD', queue, score(row), key)
  elseif redis.call('ZREM', queue, key) == 0 then
    return
  end
  local head = redis.call('ZRANGE', queue, 0, 0, 'WITHSCORES')
  if head[1] then
    redis.call('ZADD', hosts, head[2], row[HOST])
  else
    redis.call('ZREM', hosts, row[HOST])
  end
end

-- A lease is {worker, live}.
local function end_lease(key, lease)
  local row = read(key)
  redis.call('HDEL', prefix .. 'leases', key)
  count('leased_new', lease[2] - 1)
  if redis.call('HINCRBY', prefix .. 'load', row[HOST], -1) <= 0 then
    redis.call('HDEL', prefix .. 'load', row[HOST])
  end
  if row[TIER] >= 0 then set_waiting(key, row, true) end
end

local function end_own_lease(key)
  local lease = redis.call('HGET', prefix .. 'leases', key)
  lease = lease and cjson.decode(lease)
  if lease and lease[1] == worker then end_lease(key, lease) end
end

local function show_life()
  local now = tonumber(redis.call('TIME')[1])
  redis.call('ZADD', prefix .. 'workers', now + args.seconds, worker)
  return now
end

