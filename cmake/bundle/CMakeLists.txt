# Builds every library that the self-contained packages carry, as static ones, into
# CMAKE_INSTALL_PREFIX. scripts/package.py runs it with linux.cmake or windows.cmake.
#
# The sources are the upstream archives of Debian 13, pinned by their hashes. ARCHIVE is the address
# of a Debian mirror.

cmake_minimum_required(VERSION 3.24)
project(StrewBundle LANGUAGES NONE)
include(ExternalProject)

# AFTER names the libraries that it needs, and OPTIONS its own CMake options. One with SOURCES or
# HEADERS is built by plain/ instead, where its own build is no CMake project or does far more.
function(library name archive hash)
  cmake_parse_arguments(PARSE_ARGV 3 arg "" "FOLDER;SOURCES;HEADERS" "AFTER;OPTIONS;PREPARE")
  set(project <SOURCE_DIR>/${arg_FOLDER})
  if(arg_HEADERS)
    set(project ${CMAKE_CURRENT_LIST_DIR}/plain)
    list(PREPEND arg_OPTIONS -DNAME=${name} -DROOT=<SOURCE_DIR>/${arg_FOLDER}
         "-DSOURCES=${arg_SOURCES}" "-DHEADERS=${arg_HEADERS}")
  endif()
  ExternalProject_Add(${name}
    URL ${ARCHIVE}/pool/main/${archive} URL_HASH SHA256=${hash}
    DOWNLOAD_DIR ${CMAKE_BINARY_DIR}/../../archives DOWNLOAD_NO_PROGRESS ON
    DOWNLOAD_EXTRACT_TIMESTAMP OFF
    DEPENDS ${arg_AFTER}
    PATCH_COMMAND ${arg_PREPARE}
    CONFIGURE_COMMAND ${CMAKE_COMMAND} -S ${project} -B <BINARY_DIR> -G Ninja --log-level=ERROR
      -Wno-dev --no-warn-unused-cli --toolchain ${TOOLCHAIN}
      -DCMAKE_INSTALL_PREFIX=${CMAKE_INSTALL_PREFIX} -DCMAKE_FIND_ROOT_PATH=${CMAKE_INSTALL_PREFIX}
      -DCMAKE_INSTALL_LIBDIR=lib -DCMAKE_INSTALL_MESSAGE=NEVER -DCMAKE_BUILD_TYPE=Release
      "-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG" "-DCMAKE_CXX_FLAGS_RELEASE=-O1 -DNDEBUG"
      -DCMAKE_POSITION_INDEPENDENT_CODE=ON -DBUILD_SHARED_LIBS=OFF -DBUILD_TESTING=OFF
      ${arg_OPTIONS}
    BUILD_COMMAND ${CMAKE_COMMAND} --build <BINARY_DIR>
    INSTALL_COMMAND ${CMAKE_COMMAND} --install <BINARY_DIR>
    USES_TERMINAL_BUILD ON LOG_BUILD ON LOG_OUTPUT_ON_FAILURE ON)
  ExternalProject_Add_Step(${name} licence DEPENDEES download
    COMMAND ${CMAKE_COMMAND} -DFROM=<SOURCE_DIR> -DTO=${CMAKE_INSTALL_PREFIX}/licences/${name}
            -P ${CMAKE_CURRENT_LIST_DIR}/licence.cmake)
endfunction()

# Placement.
library(fmt f/fmtlib/fmtlib_10.1.1+ds1.orig.tar.gz
        7000f214d2628f04174822f8048c573f1608194408d7931121595a03f1c18a17
        OPTIONS -DFMT_DOC=OFF -DFMT_TEST=OFF)
library(highway h/highway/highway_1.2.0.orig.tar.gz
        7e0be78b8318e8bdbf6fa545d2ecb4c90f947df03f7aadc42c1967f019e63343
        OPTIONS -DHWY_ENABLE_CONTRIB=OFF -DHWY_ENABLE_EXAMPLES=OFF -DHWY_ENABLE_TESTS=OFF)
library(tbb o/onetbb/onetbb_2022.1.0.orig.tar.xz
        c220a5e4fe452f3a24f562212377dc796d90e8d4e9bfb3392524f18c8f48cd7f
        # MinGW's GCC 12 crashes on this flag.
        PREPARE sed -i s/-fstack-clash-protection// cmake/compilers/GNU.cmake
        OPTIONS -DTBB_TEST=OFF -DTBB_STRICT=OFF -DTBBMALLOC_BUILD=OFF -DTBB_ENABLE_IPO=OFF
                -DTBB_DISABLE_HWLOC_AUTOMATIC_SEARCH=ON "-DCMAKE_CXX_FLAGS_RELEASE=-O2 -DNDEBUG")
library(eigen e/eigen3/eigen3_3.4.0.orig.tar.bz2
        b4c198460eba6f28d34894e3a5710998818515104d6e74e5cc331ce31e46e626
        OPTIONS -DEIGEN_BUILD_DOC=OFF -DCMAKE_Fortran_COMPILER=NOTFOUND)

# Text, the command line and the viewer's server.
library(nlohmann_json n/nlohmann-json3/nlohmann-json3_3.11.3.orig.tar.gz
        0d8ef5af7f9794e3263480193c491549b2ba6cc74bb018906202ada498a79406
        OPTIONS -DJSON_BuildTests=OFF)
library(utf8proc u/utf8proc/utf8proc_2.9.0.orig.tar.gz
        18c1626e9fc5a2e192311e36b3010bfc698078f692888940f1fa150547abb0c1)
library(pugixml p/pugixml/pugixml_1.14.orig.tar.gz
        610f98375424b5614754a6f34a491adbddaaec074e9044577d965160ec103d2e)
library(xxhash x/xxhash/xxhash_0.8.3.orig.tar.gz
        aae608dfe8213dfd05d909a57718ef82f30722c392344583d3f39050c7f29a80
        FOLDER cmake_unofficial OPTIONS -DXXHASH_BUILD_XXHSUM=OFF)
library(cli11 c/cli11/cli11_2.4.1+ds.orig.tar.xz
        0b8fbf2398875f15f30a675c7f412123a2aaa38df2863e991de72004fd5f1292
        OPTIONS -DCLI11_BUILD_TESTS=OFF -DCLI11_BUILD_EXAMPLES=OFF -DCLI11_BUILD_DOCS=OFF)
library(civetweb c/civetweb/civetweb_1.16+dfsg.orig.tar.xz
        41dbfd68cd3b914ce440a5813f21058813b61a972600cc04fb8233a0d2d04fe4
        SOURCES src/civetweb.c HEADERS include/civetweb.h
        OPTIONS "-DFLAGS=-Iinclude -DNO_SSL -DNO_CGI -DUSE_IPV6")

# Models.
library(tinygltf t/tinygltf/tinygltf_2.9.5+dfsg.orig.tar.xz
        072d5818a866017770f568c5d6c1720aa273d61b4ac135fc7a741f2ad915744c
        HEADERS tiny_gltf.h)
library(meshoptimizer m/meshoptimizer/meshoptimizer_0.22+dfsg.orig.tar.xz
        eafe61c2e8840874cb9204f19fc9553d93221f722182ce79c0a1f8d960292470)
library(draco d/draco/draco_1.5.6+dfsg.orig.tar.xz
        6c4de20c08bc53a7c591b411172ad33653cf944036fee8b037ed2318fa5c0107
        OPTIONS -DDRACO_GLTF_BITSTREAM=OFF -DDRACO_JS_GLUE=OFF -DDRACO_INSTALL=ON
                -DCMAKE_UNITY_BUILD=ON)

# Pictures and heightmaps.
library(zlib z/zlib/zlib_1.3.dfsg+really1.3.1.orig.tar.gz
        60dd315c07f616887caa029408308a018ace66e3d142726a97db164b3b8f69fb
        SOURCES *.c HEADERS "zlib.h zconf.h" OPTIONS -DNAME=z "-DFLAGS=-DHAVE_UNISTD_H")
library(png libp/libpng1.6/libpng1.6_1.6.48.orig.tar.gz
        b17e99026055727e8cba99160c3a9a7f9af788e9f786daeadded5a42243f1dd0
        AFTER zlib OPTIONS -DPNG_SHARED=OFF -DPNG_TESTS=OFF -DPNG_TOOLS=OFF)
library(stb libs/libstb/libstb_0.0~git20241109.5c20573+ds.orig.tar.xz
        a3a5820445a7dd063516bb542a5cd54ced8efc9c5a30bfbaae1bab6dec2c1a74
        HEADERS "stb_image.h stb_easy_font.h")
library(deflate libd/libdeflate/libdeflate_1.23.orig.tar.gz
        1ab18349b9fb0ce8a0ca4116bded725be7dcbfa709e19f6f983d99df1fb8b25f
        OPTIONS -DLIBDEFLATE_BUILD_SHARED_LIB=OFF -DLIBDEFLATE_BUILD_GZIP=OFF)
library(zstd libz/libzstd/libzstd_1.5.7+dfsg.orig.tar.xz
        0c092ef267edce57ba7f3f2645c861f72eaf5e76273c6c3632869423464b90a5
        FOLDER build/cmake
        OPTIONS -DZSTD_BUILD_SHARED=OFF -DZSTD_BUILD_PROGRAMS=OFF -DZSTD_LEGACY_SUPPORT=OFF
                -DZSTD_BUILD_DICTBUILDER=OFF -DZSTD_MULTITHREAD_SUPPORT=OFF)
library(xz x/xz-utils/xz-utils_5.8.1.orig.tar.xz
        0b54f79df85912504de0b14aec7971e3f964491af1812d83447005807513cd9e
        OPTIONS -DXZ_NLS=OFF -DXZ_DOC=OFF -DXZ_THREADS=no -DXZ_TOOL_XZ=OFF -DXZ_TOOL_XZDEC=OFF
                -DXZ_TOOL_LZMADEC=OFF -DXZ_TOOL_LZMAINFO=OFF -DXZ_TOOL_SCRIPTS=OFF)
library(jpeg libj/libjpeg-turbo/libjpeg-turbo_2.1.5.orig.tar.gz
        254f3642b04e309fee775123133c6464181addc150499561020312ec61c1bf7c
        OPTIONS -DENABLE_SHARED=OFF -DWITH_TURBOJPEG=OFF -DWITH_SIMD=OFF
                -DCMAKE_INSTALL_LIBDIR:PATH=lib)
library(webp libw/libwebp/libwebp_1.5.0.orig.tar.gz
        7d6fab70cf844bf6769077bd5d7a74893f8ffd4dfb42861745750c63c2a5c92c
        OPTIONS -DWEBP_BUILD_ANIM_UTILS=OFF -DWEBP_BUILD_CWEBP=OFF -DWEBP_BUILD_DWEBP=OFF
                -DWEBP_BUILD_GIF2WEBP=OFF -DWEBP_BUILD_IMG2WEBP=OFF -DWEBP_BUILD_VWEBP=OFF
                -DWEBP_BUILD_WEBPINFO=OFF -DWEBP_BUILD_WEBPMUX=OFF -DWEBP_BUILD_LIBWEBPMUX=OFF
                -DWEBP_BUILD_EXTRAS=OFF -DWEBP_ENABLE_SIMD=OFF)
library(lerc l/lerc/lerc_4.0.0+ds.orig.tar.xz
        acf855502fd3b950ee78f0b67bc9e9b39316b3526fbf6d8b8b1a9482fb756723)
library(tiff t/tiff/tiff_4.7.0.orig.tar.bz2
        2b8b5c4e79cb2a4651796602e45d6179b7f18bc283feab417b8e881ef7e81862
        AFTER zlib deflate zstd xz jpeg webp lerc
        OPTIONS -Dtiff-tools=OFF -Dtiff-tests=OFF -Dtiff-contrib=OFF -Dtiff-docs=OFF -Dcxx=OFF
                -Djpeg=ON -Dold-jpeg=ON
                "-DCMAKE_C_FLAGS_RELEASE=-O2 -DNDEBUG -DLERC_STATIC -DLZMA_API_STATIC")
library(imath i/imath/imath_3.1.12.orig.tar.gz
        8a1bc258f3149b5729c2f4f8ffd337c0e57f09096e4ba9784329f40c4a9035da)
library(openexr o/openexr/openexr_3.1.13.orig.tar.gz
        26d265d8cf8df4dad115b066ba209118ca8832cda076ec704ce1a57f827c75c6
        AFTER zlib imath OPTIONS -DOPENEXR_BUILD_TOOLS=OFF -DOPENEXR_INSTALL_EXAMPLES=OFF)

# Maps. PROJ's database is inside it, so that no other copy on the machine can change a result.
library(polyclipping libp/libpolyclipping/libpolyclipping_6.4.2.orig.tar.bz2
        69a2fadc3c0b6c06c3f77e92067b65e28e398a75d1260e9114c283a04e76c463 FOLDER cpp)
library(sqlite3 s/sqlite3/sqlite3_3.46.1.orig.tar.xz
        d0cdd2ece271b29e7ce18095745d892517ee26d0f270065b3a25c2e9eb11639c
        PREPARE make -s -f Makefile.linux-gcc TOP=. sqlite3.c
        SOURCES sqlite3.c HEADERS sqlite3.h OPTIONS "-DFLAGS=-O1 -DSQLITE_OMIT_LOAD_EXTENSION")
library(proj p/proj/proj_9.6.0.orig.tar.gz
        d8cae521c311c39513193657e75767f7cfbf2f91bd202fcd4a200028d3b57e14
        AFTER sqlite3 nlohmann_json
        # This condition leaves out functions that the rest of the file calls on Windows.
        PREPARE sed -i 146s/!USE_ONLY_EMBEDDED_RESOURCE_FILES/1/ src/filemanager.cpp
        OPTIONS -DBUILD_APPS=OFF -DENABLE_CURL=OFF -DENABLE_TIFF=OFF -DCMAKE_UNITY_BUILD=ON
                -DEMBED_RESOURCE_FILES=ON -DUSE_ONLY_EMBEDDED_RESOURCE_FILES=ON)
library(geotiff libg/libgeotiff/libgeotiff_1.7.4.orig.tar.gz
        c598d04fdf2ba25c4352844dafa81dde3f7fd968daa7ad131228cd91e9d3dc47
        AFTER tiff proj
        # Its checks would link libtiff without the codecs.
        OPTIONS -DWITH_UTILITIES=OFF -DBUILD_MAN=OFF -DBUILD_DOC=OFF -DHAVE_TIFFOPEN=1
                -DHAVE_TIFFMERGEFIELDINFO=1)
