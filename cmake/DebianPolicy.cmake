# CPack runs this on the installed tree before it packs it, for what Debian asks beyond 'cmake --install'.

if(NOT CPACK_HATVIZ_IS_PORTABLE)
  message(FATAL_ERROR "This build is for this machine's CPU or GPU alone. tools/deb makes one for a package.")
endif()

set(share "${CPACK_TEMPORARY_DIRECTORY}/usr/share")
file(RENAME "${share}/zsh/site-functions" "${share}/zsh/vendor-completions")

string(TIMESTAMP now "%a, %d %b %Y %H:%M:%S +0000" UTC)
string(TIMESTAMP year "%Y" UTC)
file(WRITE "${share}/doc/hatviz/changelog" "hatviz (${CPACK_PACKAGE_VERSION}) unstable; urgency=medium

  * Version ${CPACK_PACKAGE_VERSION}. The repository's log has the changes.

 -- ${CPACK_PACKAGE_CONTACT}  ${now}
")
file(WRITE "${share}/doc/hatviz/copyright" "Copyright ${year} ${CPACK_PACKAGE_CONTACT}

The program contains fonts, a cascade, a photo and libraries by others.
Their copyrights and licences are in /usr/share/doc/hatviz/licences.
")
execute_process(COMMAND gzip -9n "${share}/doc/hatviz/changelog" "${share}/man/man1/hatviz.1" COMMAND_ERROR_IS_FATAL ANY)
execute_process(COMMAND chmod -R u=rwX,go=rX "${CPACK_TEMPORARY_DIRECTORY}/usr" COMMAND_ERROR_IS_FATAL ANY)
