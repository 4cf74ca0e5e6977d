-- Moves the oldest start URL to the set of those under way. With none, gives one from that set.
-- KEYS: the start URLs (a list, set or sorted set, as scrapy-redis allows), those under way.
local kind, url = redis.call('TYPE', KEYS[1]).ok, nil
if kind == 'list' then url = redis.call('RPOP', KEYS[1]) end
if kind == 'set' then url = redis.call('SPOP', KEYS[1]) end
if kind == 'zset' then url = redis.call('ZPOPMAX', KEYS[1])[1] end
if not url then return redis.call('SRANDMEMBER', KEYS[2]) end
redis.call('SADD', KEYS[2], url)
return url
