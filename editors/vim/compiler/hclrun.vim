if exists('current_compiler')
  finish
endif
let current_compiler = 'hclrun'

" It validates the current file's folder. The first line tells Vim where the file names start from.
CompilerSet makeprg=(echo\ In\ %:p:h:S;\ hclrun\ -chdir=%:p:h:S\ validate\ -format=short)
CompilerSet errorformat=%f:%l:%c:\ %trror:\ %m,%f:%l:%c:\ %tarning:\ %m,%DIn\ %f
