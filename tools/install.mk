# The C library: headers, a static library and a pkg-config file. It needs no Node.
#   make install PREFIX=/usr/local              for this machine, built by $(CC)
#   make install PREFIX=/opt/wasi LIBRARY=wasi  for wasm32-wasi, built by $(CLANG)
PREFIX ?= /usr/local
LIBRARY := native
LLVM_AR ?= llvm-ar
ifeq ($(filter native wasi,$(LIBRARY)),)
$(error LIBRARY must be native or wasi, but is "$(LIBRARY)")
endif

VERSION = $(shell sed -n 's/^  "version": "\(.*\)",$$/\1/p' package.json)
INSTALL_ROOT = $(DESTDIR)$(PREFIX)
# As sed must be given it, for pkg-config to read a space as part of the path.
ESCAPED_PREFIX = $(subst $() ,\\ ,$(PREFIX))

$(eval $(call compile_rule,lib-native,$$(CC) -O3 -fPIC $$(CPPFLAGS) $$(CFLAGS)))

# A newer compiler's new warning should not stop an install.
ifneq ($(filter install,$(MAKECMDGOALS)),)
C_FLAGS := $(filter-out -Werror,$(C_FLAGS))
endif

# Members are appended, not replaced by name, since two folders may each hold a copy.o.
build/lib-wasi/libstridewise.a: AR = $(LLVM_AR)
build/lib-wasi/libstridewise.a: $(call objects,wasi,$(CORE_SOURCES))
build/lib-native/libstridewise.a: $(call objects,lib-native,$(CORE_SOURCES))
build/%/libstridewise.a: build/sources
	@mkdir -p $(@D)
	@rm -f $@ && $(AR) qcs $@ $(filter %.o,$^)

.PHONY: install uninstall
install: build/lib-$(LIBRARY)/libstridewise.a
	$(if $(filter /%,$(firstword $(PREFIX))),,$(error PREFIX must be an absolute path, but is "$(PREFIX)"))
	install -d "$(INSTALL_ROOT)/include" "$(INSTALL_ROOT)/lib/pkgconfig"
	install -m 644 include/*.h "$(INSTALL_ROOT)/include"
	install -m 644 $< "$(INSTALL_ROOT)/lib"
	sed -e 's|@PREFIX@|$(ESCAPED_PREFIX)|' -e 's|@VERSION@|$(VERSION)|' tools/stridewise.pc.in \
	  >"$(INSTALL_ROOT)/lib/pkgconfig/stridewise.pc"
	chmod 644 "$(INSTALL_ROOT)/lib/pkgconfig/stridewise.pc"

uninstall:
	cd "$(INSTALL_ROOT)" && rm -f $(wildcard include/*.h) lib/libstridewise.a lib/pkgconfig/stridewise.pc
