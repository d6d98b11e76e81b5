autocmd BufRead,BufNewFile *.prov,*.provvars setlocal filetype=prov
