-- Takes a host's turn and returns 0, or returns the milliseconds to wait.
-- KEYS: the turn, the pause, the clocks' birth. ARGV: worker, how long a turn holds, the delay.
local wait = redis.call('PTTL', KEYS[2])
-- A Redis that has come back empty doesn't know when the host was last asked.
if redis.call('SET', KEYS[3], 1, 'NX') then
  redis.call('SET', KEYS[3] .. ':pause', 1, 'PX', ARGV[3])
end
wait = math.max(wait, redis.call('PTTL', KEYS[3] .. ':pause'))
if wait >= 0 then return wait + 1 end
local holder = redis.call('GET', KEYS[1])
if holder and holder ~= ARGV[1] then return -1 end
redis.call('SET', KEYS[1], ARGV[1], 'PX', ARGV[2])
return 0
