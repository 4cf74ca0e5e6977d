-- Ends the leases of workers that have gone silent, and those of this one that it doesn't name:
-- it has released them, or the reply that granted them was lost.
local now = show_life()
redis.call('ZREMRANGEBYSCORE', prefix .. 'workers', '-inf', now - 1)
local leases = redis.call('HGETALL', prefix .. 'leases')
for i = 1, #leases, 2 do
  local key, lease = leases[i], cjson.decode(leases[i + 1])
  local kept = args.held[key]
  if lease[1] ~= worker then
    kept = not args.alone and redis.call('ZSCORE', prefix .. 'workers', lease[1])
  end
  if not kept then end_lease(key, lease) end
end
return 1
