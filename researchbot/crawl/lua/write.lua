-- Writes rows, counts and the end of a lease, unless one of the rows has changed since it was read.
for _, new in ipairs(args.rows) do
  local old = read(new.key)
  if (old and old[REVISION] or 0) ~= new.revision then return 0 end
end

for _, new in ipairs(args.rows) do
  local old = read(new.key)
  if old then set_waiting(new.key, old, false) end
  local row = {
    old and old[SERIAL] or count('serial', 1), new.depth, new.live, new.tier,
    old and old[PLACE] or -1, new.revision + 1, new.host,
  }
  if new.decided and not (new.quiet and row[PLACE] >= 0) then
    if row[PLACE] < 0 then
      row[PLACE] = count('registry', 1) - 1
      redis.call('RPUSH', prefix .. 'registry', new.key)
    end
    redis.call('HINCRBY', prefix .. 'batches', math.floor(row[PLACE] / args.batch_size), 1)
  end
  redis.call('HSET', prefix .. 'rows', new.key, cjson.encode(row))
  redis.call('HSET', prefix .. 'entries', new.key, new.entry)
  if new.tier < 0 then
    redis.call('ZREM', prefix .. 'queue', new.key)
  else
    redis.call('ZADD', prefix .. 'queue', score(row), new.key)
    if redis.call('HEXISTS', prefix .. 'leases', new.key) == 0 then
      set_waiting(new.key, row, true)
    end
  end
end

for name, amount in pairs(args.counts) do count(name, amount) end
local outside = 0
for _, digest in ipairs(args.outside) do
  outside = outside + redis.call('SADD', prefix .. 'outside', digest)
end
count('outside', outside)
end_own_lease(args.finished)
return 1
