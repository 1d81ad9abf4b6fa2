# Joins an ES module and all that it imports into one script, which a browser loads far sooner.
#
#	awk -v main=FILE -f scripts/link-modules.awk
#
# Each module keeps a scope of its own.  It may import only names, by a relative path, and export
# only declarations.

function fail(message)
{
	print "link-modules: " message >"/dev/stderr"
	exit 1
}

function resolve(importer, path)
{
	sub(/[^\/]*$/, path, importer)
	gsub(/\/\.\//, "/", importer)
	sub(/[^\/]*\/\.\.\//, "", importer)
	return importer
}

# Prints the module after those that it imports, and returns the name of its exports.
function link(file,    line, more, status, parts, body, exported, name)
{
	if (file in names)
		return names[file]
	if (file in begun)
		fail(file " imports itself")
	begun[file] = 1
	while ((status = (getline line <file)) > 0) {
		if (line ~ /^import /) {
			while (line !~ /;$/ && (getline more <file) > 0)
				line = line more
			split(line, parts, /^import | from "|";$/)
			line = "const " parts[2] " = " link(resolve(file, parts[3])) ";"
		} else if (sub(/^export /, "", line)) {
			name = line
			sub(/^(async )?[a-z]+ /, "", name)
			sub(/[^A-Za-z0-9_].*/, "", name)
			exported = exported name ", "
		}
		body = body line "\n"
	}
	if (status < 0)
		fail("cannot read " file)
	close(file)
	names[file] = "module" (++count)
	printf "const %s = (() => {\n%s\nreturn { %s};\n})();\n\n", names[file], body, exported
	return names[file]
}

BEGIN { link(main) }
