-- Run by tests/large/neovim. It uses the editor's own commands, as a user would.
local function wait_for(what, condition)
  assert(vim.wait(60000, condition, 10), "timed out waiting for " .. what)
end

local function same(actual, expected)
  assert(vim.deep_equal(actual, expected), vim.inspect(actual) .. " is not " .. vim.inspect(expected))
end

local function go_to(text)
  vim.fn.cursor(1, 1)
  assert(vim.fn.search("\\V" .. text, "cW") > 0, text .. " is not in the buffer")
end

local function group_at(text)
  go_to(text)
  return vim.fn.synIDattr(vim.fn.synID(vim.fn.line("."), vim.fn.col("."), true), "name")
end

local main = {
  'resource "task" "greet" {',
  '  input = "🚀 $<upper(var.nmae)> $<(1 > 2)> $$<text>"',
  "  triggers_replace = <<-EOT",
  "    # ${length([var.name])} stays",
  "  EOT",
  "}",
}
vim.fn.mkdir("my site")
vim.fn.writefile(main, "my site/main.prov")
vim.fn.writefile({ 'variable "name" { default = "web" }' }, "my site/variables.prov")
vim.o.hidden = true
require("hclrun").setup()
vim.cmd("edit my\\ site/main.prov")

local steps = {}
local function step(name, run)
  table.insert(steps, { name, run })
end

step("file type and syntax", function()
  same(vim.bo.filetype, "prov")
  local texts = { "resource", "input", "$<", "upper", "var.", "> 2", "$$<", "text", "length", "stays" }
  same(vim.tbl_map(group_at, texts), {
    "provBlock", "provArgument", "provDelimiter", "provFunction", "provRoot",
    "provOperator", "provDoubled", "provString", "provFunction", "provHeredoc",
  })
end)

step("indent", function()
  vim.cmd("2,3left | 6left 4 | normal! gg=G")
  same(vim.fn.getline(1, "$"), main)
end)

step(":make", function()
  vim.cmd("silent make!")
  local found = vim.tbl_filter(function(item) return item.valid == 1 end, vim.fn.getqflist())
  same({ #found, found[1].bufnr, found[1].lnum, found[1].type }, { 1, vim.fn.bufnr(), 2, "e" })
end)

local function problems(buffer)
  return vim.diagnostic.get(buffer or 0, { severity = { min = vim.diagnostic.severity.WARN } })
end

local function ask(method, params)
  params = params or vim.lsp.util.make_position_params(0, "utf-16")
  local _, answer = next(vim.lsp.buf_request_sync(0, method, params, 60000))
  return answer.result
end

local function complete(label)
  local items = vim.tbl_filter(function(each) return each.label == label end, ask("textDocument/completion").items)
  vim.lsp.util.apply_text_edits({ items[1].textEdit }, vim.fn.bufnr(), "utf-16")
end

step("diagnostic", function()
  wait_for("a diagnostic", function() return #problems() == 1 end)
  local found = problems()[1]
  same(main[found.lnum + 1]:sub(found.end_col - 3, found.end_col), "nmae")
end)

step("quick fix", function()
  vim.ui.select = function(items, _, choose) choose(items[1], 1) end
  go_to("nmae")
  vim.lsp.buf.code_action()
  wait_for("the fix", function() return #vim.diagnostic.get(0) == 0 end)
  same(vim.fn.getline(2), (main[2]:gsub("nmae", "name")))
end)

step("completion", function()
  vim.fn.append("$", 'output "id" { value = task.greet.o }')
  go_to(".o }")
  vim.cmd("normal! 2l")
  complete("output")
  same(vim.fn.getline("$"), 'output "id" { value = task.greet.output }')
end)

step("rename", function()
  go_to("name)")
  vim.lsp.buf.rename("role")
  wait_for("the rename", function() return vim.fn.getline(2):find("var.role") ~= nil end)
  vim.cmd("silent wall")
  same(vim.fn.readfile("my site/variables.prov"), { 'variable "role" { default = "web" }' })
  vim.fn.system({ "hclrun", "-chdir=my site", "validate" })
  same(vim.v.shell_error, 0)
end)

local site = {
  'variable "hosts" { type = map(object({ address = string })) }',
  'resource "task" "site" {',
  "  for_each = var.hosts",
  '  input = templatefile("site.tftpl", { host = each.value, zone = "north" })',
  "  triggers_replace = each.value.adress",
  '  provisioner "local-exec" {',
  [[    command = "echo 'unclosed"]],
  '    rerun = ""',
  "  }",
  "}",
}

local function lines_with_problems(buffer)
  local lines = vim.tbl_map(function(found) return found.lnum + 1 end, problems(buffer))
  table.sort(lines)
  return table.concat(lines, " ")
end

step("warnings from types and from the shell", function()
  vim.fn.writefile({ "${host.address} in ${zone}" }, "my site/site.tftpl")
  vim.fn.writefile(site, "my site/site.prov")
  vim.cmd("edit my\\ site/site.prov")
  wait_for("the warnings", function() return lines_with_problems() == "5 7 8" end)
end)

step("completion of a choice", function()
  go_to('""')
  vim.cmd("normal! l")
  complete("always")
  same(vim.fn.getline(8), '    rerun = "always"')
  vim.cmd("5delete | 6substitute/'//")
  wait_for("no warnings", function() return #problems() == 0 end)
end)

step("declaring a variable", function()
  vim.fn.append("$", 'output "size" { value = var.size }')
  wait_for("the error", function() return #problems() == 1 end)
  go_to("var.size")
  vim.lsp.buf.code_action()
  wait_for("the declaration", function() return #problems() == 0 end)
  vim.cmd("silent wall")
  same(vim.fn.readfile("my site/variables.prov")[3], 'variable "size" {}')
end)

step("going to a template, and editing it", function()
  go_to("site.tftpl")
  vim.lsp.buf.definition()
  wait_for("the template", function() return vim.fn.expand("%:t") == "site.tftpl" end)
  vim.fn.append("$", "${host.a}")
  wait_for("a warning", function() return lines_with_problems() == "2" end)
  go_to(".a}")
  vim.cmd("normal! 2l")
  complete("address")
  wait_for("no warning", function() return #problems() == 0 end)
  go_to("zone")
  assert(ask("textDocument/hover").contents.value:find('"north"'))
end)

step("renaming a template's variable", function()
  vim.lsp.buf.rename("area")
  wait_for("the rename", function() return vim.fn.getline(1) == "${host.address} in ${area}" end)
  vim.cmd("silent wall")
  assert(vim.fn.readfile("my site/site.prov")[4]:find('area = "north"'))
end)

step("a file that is saved elsewhere", function()
  vim.cmd("edit my\\ site/site.prov")
  local buffer = vim.fn.bufnr()
  vim.fn.append("$", 'output "motd" { value = file("motd.txt") }')
  wait_for("the error", function() return #problems(buffer) == 1 end)
  vim.cmd("edit my\\ site/motd.txt | silent write")
  wait_for("no error", function() return #problems(buffer) == 0 end)
end)

local failed = 0
for _, each in ipairs(steps) do
  local ok, problem = pcall(each[2])
  if not ok then
    failed = failed + 1
    io.stdout:write(("\nFAIL %s: %s"):format(each[1], problem))
  end
end
io.stdout:write(("\n%d passed, %d failed\n"):format(#steps - failed, failed))
vim.cmd(failed == 0 and "qall!" or "cquit")
