if exists('b:did_ftplugin')
  finish
endif
let b:did_ftplugin = 1

compiler hclrun
setlocal expandtab shiftwidth=2 softtabstop=2 iskeyword+=-
setlocal comments=s1:/*,mb:*,ex:*/,://,:# commentstring=#\ %s
setlocal formatoptions-=t formatoptions+=croql

let b:undo_ftplugin = 'setlocal makeprg< errorformat< expandtab< shiftwidth< softtabstop<'
      \ . ' iskeyword< comments< commentstring< formatoptions<'
