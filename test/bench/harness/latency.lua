-- For wrk: check.lua, with times. A third argument is the pause between a connection's calls, in milliseconds.
-- Refusals are counted apart from failures.
dofile(os.getenv("CHECK_LUA"))
local check = { setup = setup, init = init, response = response, done = done }
local threads = {}

function setup(thread)
  check.setup(thread)
  table.insert(threads, thread)
end

function init(args)
  check.init(args)
  pause, refused = tonumber(args[3]), 0
end

function delay() return pause end

function response(status, headers, body)
  if body:find("Porthole is busy", 1, true) then
    refused = refused + 1
  else
    check.response(status, headers, body)
  end
end

function done(summary, latency)
  check.done(summary)
  local total = 0
  for _, thread in ipairs(threads) do total = total + thread:get("refused") end
  print(string.format('{"refused":%d,"p50":%f,"p99":%f}', total, latency:percentile(50) / 1e3, latency:percentile(99) / 1e3))
end
