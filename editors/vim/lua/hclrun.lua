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
  config.filetypes = nil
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

-- `options` takes `filetypes`, and whatever a client takes, such as `cmd` and `on_attach`.
function M.setup(options)
  options = options or {}
  vim.api.nvim_create_autocmd("FileType", {
    group = vim.api.nvim_create_augroup("hclrun", {}),
    pattern = options.filetypes or { "prov" },
    callback = function(event)
      attach(tonumber(event.buf), options)
    end,
  })
end

return M
