-- Presses keys in Neovim as a writer would, and notes in seen.json what was shown.
local seen = {}
local clients = vim.lsp.get_clients or vim.lsp.get_active_clients

local function marks()
  return vim.tbl_map(function(each)
    return { each.lnum, each.col, each.end_col }
  end, vim.diagnostic.get(0))
end

vim.ui.select = function(items, options, choose)
  seen.fixes = vim.tbl_map(options.format_item, items)
  choose(items[1])
end

-- Each step is tried until it returns something true.
local steps = {
  function()
    seen.marked = marks()
    return #seen.marked > 0 and vim.api.nvim_input("gg0frz=")
  end,
  function()
    return #marks() == 0 and vim.api.nvim_input("Go<CR>😀 Thanks for<CR>the lov<C-x><C-o>")
  end,
  function()
    seen.menu = vim.tbl_map(function(item)
      return item.word
    end, vim.fn.complete_info().items)
    return #seen.menu > 0 and vim.api.nvim_input("<C-y> Zorblatt.<Esc>gg0fci<C-x><C-o>")
  end,
  function() -- the caret is now inside the word that was fixed
    local is_there = vim.fn.line(".") == 1 and #vim.fn.complete_info().items > 0
    return is_there and vim.api.nvim_input("<C-y><Esc>:write<CR>")
  end,
  function()
    if vim.bo.modified then
      return false
    end
    for _, client in pairs(clients()) do
      client.stop(vim.lsp.get_clients and client or nil) -- a method since Neovim 0.11
    end
    return true
  end,
  function()
    return #clients() == 0
  end,
}

local function try(step, tries)
  if step > #steps then
    vim.fn.writefile({ vim.fn.json_encode(seen) }, "seen.json")
    return vim.cmd("quitall!")
  end
  local ok, done = pcall(steps[step])
  if not ok or tries == 0 then
    io.stderr:write(("step %d: %s %s\n"):format(step, tostring(done), vim.inspect(seen)))
    return vim.cmd("cquit!")
  end
  vim.defer_fn(function()
    try(done and step + 1 or step, done and 600 or tries - 1)
  end, 50)
end

try(1, 600)
