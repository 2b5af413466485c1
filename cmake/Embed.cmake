# Writes the kernel source INPUT as the C file OUTPUT.
file(READ "${INPUT}" bytes HEX)
string(REGEX REPLACE "(..)" "0x\\1," bytes "${bytes}")
file(WRITE "${OUTPUT}" "#include \"program/builtin.h\"
static const unsigned char source[] = {${bytes}0};
const fy_embedded fy_${NAME}_cl = {\"${NAME}.cl\", (const char *)source};
")
