autocmd BufRead,BufNewFile *.prov,*.provvars,*.provtest setlocal filetype=prov
