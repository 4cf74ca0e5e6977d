-- Leases the first waiting row that the budgets and its host's load allow.
local leases = redis.call('HLEN', prefix .. 'leases')
if count('run', 0) + leases >= args.pages_this_run then return false end
local may_add = count('live', 0) + count('leased_new', 0) < args.pages

local best
for live = may_add and 0 or 1, 1 do
  local busiest = redis.call('HLEN', prefix .. 'load')
  local hosts = redis.call('ZRANGE', prefix .. 'hosts:' .. live, 0, busiest, 'WITHSCORES')
  for i = 1, #hosts, 2 do
    if tonumber(redis.call('HGET', prefix .. 'load', hosts[i]) or 0) < args.per_host then
      local rank = tonumber(hosts[i + 1])
      if not best or rank < best.rank then best = {rank = rank, live = live, host = hosts[i]} end
      break
    end
  end
end
if not best then return false end

local key = redis.call('ZRANGE', host_queue(best.live, best.host), 0, 0)[1]
local row = read(key)
set_waiting(key, row, false)
redis.call('HSET', prefix .. 'leases', key, cjson.encode({worker, best.live}))
redis.call('HINCRBY', prefix .. 'load', best.host, 1)
count('leased_new', 1 - best.live)
show_life()
return {key, cjson.encode(row), redis.call('HGET', prefix .. 'entries', key)}
