# Brings the installed files into the shape that Debian's policy asks for, before CPack packs them.
set(share ${CPACK_TEMPORARY_DIRECTORY}/usr/share)

file(READ ${share}/doc/ferry/LICENSE licence)
file(READ ${share}/doc/ferry/NOTICES notices)
file(WRITE ${share}/doc/ferry/copyright "${licence}\n\n${notices}")
file(REMOVE ${share}/doc/ferry/LICENSE ${share}/doc/ferry/NOTICES)

if(EXISTS ${share}/man)
  execute_process(COMMAND gzip -9 --no-name ${share}/man/man1/ferry.1 COMMAND_ERROR_IS_FATAL ANY)
  file(RENAME ${share}/zsh/site-functions ${share}/zsh/vendor-completions)
endif()

# Whatever the builder's umask is.
execute_process(COMMAND chmod -R u=rwX,go=rX ${CPACK_TEMPORARY_DIRECTORY}/usr COMMAND_ERROR_IS_FATAL ANY)
