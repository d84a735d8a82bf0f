-- For wrk: posts one body over and over, and counts the replies that are not a success.
-- The arguments are the body and a text that every reply must contain.
local threads = {}

function setup(thread) table.insert(threads, thread) end

function init(args)
  wrk.method, wrk.body, expected, failed = "POST", args[1], args[2], 0
end

function response(status, _, body)
  local function has(text) return body:find(text, 1, true) end
  if status ~= 200 or not has('"result":') or not has(expected) or has('"isError":true') then
    failed = failed + 1
  end
end

function done(summary)
  local errors = summary.errors
  local total = errors.connect + errors.read + errors.write + errors.timeout
  for _, thread in ipairs(threads) do total = total + thread:get("failed") end
  print(string.format('{"replies":%d,"failed":%d,"seconds":%f}', summary.requests, total, summary.duration / 1e6))
end
