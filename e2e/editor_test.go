//go:build e2e

package e2e

import (
	"strings"
	"testing"
)

// quickFixScript opens the file that it is given, prints its first diagnostic, takes the preferred quick fix as a user would, and saves.
const quickFixScript = `
local function await(what, condition)
  assert(vim.wait(30000, condition, 10), 'gave up on ' .. what)
end
vim.cmd('filetype on')
vim.cmd.edit(arg[1])
await('a diagnostic', function() return #vim.diagnostic.get(0) > 0 end)
local found = vim.diagnostic.get(0)[1]
local marked = vim.api.nvim_buf_get_text(0, found.lnum, found.col, found.end_lnum, found.end_col, {})
io.stdout:write(found.code, ' ', table.concat(marked, '\n'))
vim.api.nvim_win_set_cursor(0, { found.lnum + 1, 0 })
vim.lsp.buf.code_action({ apply = true, filter = function(action)
  return action.kind == 'quickfix' and not vim.startswith(action.title, 'Ignore')
end })
await('the fix', function() return vim.bo.modified and #vim.diagnostic.get(0) == 0 end)
vim.cmd.write()
`

// neovimSetUp is what the docs tell a user to put in init.lua.
func neovimSetUp(t *testing.T) string {
	_, setUp, _ := strings.Cut(newShell(t).in(projectRoot).read("docs/editors.md"), "```lua\n")
	setUp, _, _ = strings.Cut(setUp, "```")
	return setUp
}

// followScript opens a file, presses CTRL-] on each word that it is given, and prints where that leads. Then it prints the hover there.
const followScript = `
local function await(what, condition)
  assert(vim.wait(30000, condition, 10), 'gave up on ' .. what)
end
local function attached() return vim.bo.tagfunc ~= '' end
vim.cmd('filetype on')
vim.cmd.edit(arg[1])
for i = 2, #arg do
  await('the server', attached)
  assert(vim.fn.search(arg[i]) > 0, 'found no ' .. arg[i])
  vim.cmd.normal(vim.keycode('<C-]>'))
  io.stdout:write(vim.fn.expand('%:.'), ':', vim.fn.line('.'), '\n')
end
await('the server', attached)
vim.lsp.buf.hover()
await('the hover', function() return vim.b.lsp_floating_preview ~= nil end)
io.stdout:write(table.concat(vim.api.nvim_buf_get_lines(vim.fn.winbufnr(vim.b.lsp_floating_preview), 0, -1, false), '\n'))
`

func TestNeovimFollowsAReference(t *testing.T) {
	home := newShell(t)
	home.write("follow.lua", neovimSetUp(t)+followScript)
	sh := newShell(t).with("HOME=" + home.dir)
	for _, name := range []string{"flux.yaml", "base/kustomization.yaml", "base/shop.yaml", "prod/kustomization.yaml", "prod/database.yaml"} {
		sh.write("shop/"+name, sh.in(projectRoot).read("testdata/showcase/shop/"+name))
	}
	follow := func(args ...string) string {
		return sh.must("nvim", append([]string{"--clean", "-l", home.dir + "/follow.lua"}, args...)...)
	}
	mentions(t, follow("shop/flux.yaml", "prod", "database", "REGION"),
		"shop/prod/kustomization.yaml:1\nshop/prod/database.yaml:1\nshop/flux.yaml:9\n", "Deployment/shop container shop", "DB_HOST")
	sh.write("pod.yaml", "apiVersion: v1\nkind: Pod\nmetadata: {name: a}\nspec:\n  containers:\n  - env:\n    - name: WORD\n"+
		"      valueFrom: {secretKeyRef: {name: login, key: password}}\n")
	sh.write("login.yaml", "apiVersion: v1\nkind: Secret\nmetadata: {name: login}\nstringData:\n  password: celadon\n")
	shown := follow("pod.yaml", "password")
	mentions(t, shown, "login.yaml:5\n", "7 bytes")
	if strings.Contains(shown, "celadon") {
		t.Error(shown)
	}
}

func TestNeovim(t *testing.T) {
	const secret = "apiVersion: v1\nkind: Secret\nmetadata: {name: db, annotations: {by: 窯😀}}\n"
	const faulty = secret + "data: {ab: <窯😀>, password: \"c3RvbmV3YXJl\\n\"}\n"
	setUp := neovimSetUp(t)
	for name, c := range map[string]struct {
		file, content, shows string
		flags                []string
	}{
		"a Secret": {"deploy/db.yaml", faulty, `base64-whitespace \n`, nil},
		"CRLF":     {"deploy/db.yaml", strings.ReplaceAll(secret+"data:\n  password: c3RvbmV3\n    YXJl\n", "\n", "\r\n"), "base64-whitespace ", nil},
		"a chart": {
			"kiln/templates/db.yaml", secret + "stringData:\n  password: {{ .Values.password }}\n",
			"template-escaping {{ .Values.password }}", []string{"--unsafe-fixes"},
		},
	} {
		t.Run(name, func(t *testing.T) {
			edited, fixed, home := newShell(t), newShell(t), newShell(t)
			for _, sh := range []shell{edited, fixed} {
				sh.write("kiln/Chart.yaml", "apiVersion: v2\nname: kiln\nversion: 0.1.0\n")
				sh.write(c.file, c.content)
			}
			home.write("edit.lua", setUp+quickFixScript)
			shown := edited.with("HOME="+home.dir).must("nvim", "--clean", "-l", home.dir+"/edit.lua", c.file)
			if !strings.HasPrefix(shown, c.shows) {
				t.Errorf("Neovim shows %q", shown)
			}
			fixed.must(program, append(c.flags, "--fix")...)
			if got := edited.read(c.file); got != fixed.read(c.file) || got == c.content {
				t.Errorf("Neovim saves %q", got)
			}
		})
	}
}
