-- Starts hclrun's language server in Neovim 0.7 or later: require("hclrun").setup()
local M = {}

local clients = {} -- by root folder

local function root_of(path)
  local folder = vim.fn.fnamemodify(path, ":p:h")
  local git = vim.fn.finddir(".git", vim.fn.escape(folder, " ,;") .. ";")
  return git == "" and folder or vim.fn.fnamemodify(git, ":p:h:h")
end

local function attach(buffer, options)
  local root = root_of(vim.api.nvim_buf_get_name(buffer))
  local config = vim.tbl_extend("keep", options, { name = "hclrun", cmd = { "hclrun", "lsp" }, root_dir = root })
  config.filetypes, config.templates = nil, nil
  if vim.lsp.start then
    vim.api.nvim_buf_call(buffer, function()
      vim.lsp.start(config)
    end)
    return
  end
  if not (clients[root] and vim.lsp.get_client_by_id(clients[root])) then
    clients[root] = vim.lsp.start_client(config)
  end
  if clients[root] then
    vim.lsp.buf_attach_client(buffer, clients[root])
    vim.bo[buffer].omnifunc = "v:lua.vim.lsp.omnifunc"
  end
end

-- Before 0.10 Neovim watches no files for a server, so it is told of each one that is saved.
local function report_saved(path)
  for _, client in ipairs(vim.lsp.get_active_clients()) do
    if client.name == "hclrun" then
      client.notify("workspace/didChangeWatchedFiles", { changes = { { uri = vim.uri_from_fname(path), type = 2 } } })
    end
  end
end

-- `options` takes `filetypes`, `templates` (patterns), and whatever a client takes, such as `cmd` and `on_attach`.
function M.setup(options)
  options = options or {}
  local group = vim.api.nvim_create_augroup("hclrun", {})
  vim.api.nvim_create_autocmd("FileType", {
    group = group,
    pattern = options.filetypes or { "prov" },
    callback = function(event)
      attach(tonumber(event.buf), options)
    end,
  })
  -- A template keeps the file type of what it makes.
  vim.api.nvim_create_autocmd({ "BufReadPost", "BufNewFile" }, {
    group = group,
    pattern = options.templates or { "*.tftpl" },
    callback = function(event)
      attach(tonumber(event.buf), options)
    end,
  })
  if vim.fn.has("nvim-0.10") == 0 then
    vim.api.nvim_create_autocmd("BufWritePost", {
      group = group,
      callback = function(event)
        report_saved(event.match)
      end,
    })
  end
end

return M
