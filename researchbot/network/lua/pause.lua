-- Lengthens a host's pause, and ends this worker's turn if asked to.
-- KEYS: the turn, the pause. ARGV: worker, milliseconds, whether the turn ends.
if redis.call('PTTL', KEYS[2]) < tonumber(ARGV[2]) then
  redis.call('SET', KEYS[2], 1, 'PX', ARGV[2])
end
if ARGV[3] == '1' and redis.call('GET', KEYS[1]) == ARGV[1] then redis.call('DEL', KEYS[1]) end
