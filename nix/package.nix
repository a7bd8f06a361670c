{ lib, stdenv, pkg-config, acl, cjson, expat, fuse3, libcap, libevent, libseccomp, libxau, libxcb, libyaml }:

stdenv.mkDerivation {
  pname = "fortify";
  version = builtins.head (builtins.match ".*\nrelease=([^\n]+)\n.*" (builtins.readFile ../scripts/version));

  src = builtins.path {
    name = "source";
    path = ../.;
    filter = path: _: !builtins.elem (baseNameOf path) [ ".git" "build" "result" ];
  };

  strictDeps = true;
  nativeBuildInputs = [ pkg-config ];
  buildInputs = [ acl cjson expat fuse3 libcap libevent libseccomp libxau libxcb libyaml ];

  # Nixpkgs has no static archives of these.
  env.SELDOM_USED_LIBS = "-lxcb -lXau -levent -lyaml -lexpat -lfuse3";
  makeFlags = [ "PREFIX=${placeholder "out"}" ];
  enableParallelBuilding = true;

  meta = {
    description = "Linux sandbox that shares only what you name";
    mainProgram = "fortify";
    platforms = lib.platforms.linux;
  };
}
