# The programs that bench/compare.py times beside Ferry. Each is built only if its library is here.
cmake_minimum_required(VERSION 3.20)
project(FerryPeers CXX)

if(NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release)
endif()
set(CMAKE_CXX_STANDARD 17)
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
add_compile_options(-Wall -Wextra)
find_package(Threads REQUIRED)

add_library(common STATIC common/algebra.cpp common/data.cpp common/fourier.cpp common/peer.cpp
  common/problems.cpp common/runner.cpp)
target_link_libraries(common PUBLIC Threads::Threads)

# add_peer(NAME SOURCE [LIBRARY...])
function(add_peer name source)
  add_executable(peer_${name} ${source})
  target_link_libraries(peer_${name} PRIVATE common ${ARGN})
  target_link_options(peer_${name} PRIVATE -s)
endfunction()

find_package(OpenSSL 3 QUIET COMPONENTS Crypto)
if(OPENSSL_FOUND)
  add_peer(openssl openssl.cpp OpenSSL::Crypto)
endif()

find_path(OPENBLAS_INCLUDE openblas_config.h PATH_SUFFIXES openblas)
find_library(OPENBLAS openblas)
if(OPENBLAS_INCLUDE AND OPENBLAS)
  add_peer(openblas openblas.cpp ${OPENBLAS})
  target_include_directories(peer_openblas SYSTEM PRIVATE ${OPENBLAS_INCLUDE})
endif()

find_package(OpenCL QUIET)
if(OpenCL_FOUND)
  add_library(opencl_device STATIC common/opencl_device.cpp)
  target_compile_definitions(opencl_device PUBLIC CL_TARGET_OPENCL_VERSION=120)
  target_link_libraries(opencl_device PUBLIC common OpenCL::OpenCL)

  find_path(BOOST_INCLUDE boost/compute.hpp)
  if(BOOST_INCLUDE)
    add_peer(boost boost.cpp opencl_device)
    target_include_directories(peer_boost SYSTEM PRIVATE ${BOOST_INCLUDE})
  endif()

  find_path(CLBLAST_INCLUDE clblast_c.h)
  find_library(CLBLAST clblast)
  if(CLBLAST_INCLUDE AND CLBLAST)
    add_peer(clblast clblast.cpp opencl_device ${CLBLAST})
    target_include_directories(peer_clblast SYSTEM PRIVATE ${CLBLAST_INCLUDE})
  endif()

  find_path(VKFFT_INCLUDE vkFFT.h)
  if(VKFFT_INCLUDE)
    add_peer(vkfft vkfft.cpp opencl_device)
    target_include_directories(peer_vkfft SYSTEM PRIVATE ${VKFFT_INCLUDE})
    # Its code generator is huge, and runs only while a plan is made.
    target_compile_options(peer_vkfft PRIVATE -O0 -Wno-format-overflow)
  endif()
endif()

find_program(NVCC nvcc PATHS /usr/local/cuda/bin)
if(NVCC)
  set(PEER_CUDA_ARCHITECTURE sm_90 CACHE STRING "CUB is built for this, and as PTX for later GPUs")
  get_filename_component(cuda ${NVCC} REALPATH)
  get_filename_component(cuda ${cuda}/../.. ABSOLUTE)
  find_path(CUDA_INCLUDE cuda_runtime_api.h HINTS ${cuda}/include REQUIRED)
  find_library(CUDA_RUNTIME cudart_static HINTS ${cuda}/lib64 ${cuda}/lib REQUIRED)

  add_library(cuda_runtime INTERFACE)
  target_include_directories(cuda_runtime SYSTEM INTERFACE ${CUDA_INCLUDE})
  target_link_libraries(cuda_runtime INTERFACE ${CUDA_RUNTIME} ${CMAKE_DL_LIBS} rt)

  # nvcc is called directly, which works however new it is to this CMake.
  add_custom_command(OUTPUT cub.o DEPENDS cub.cu DEPFILE cub.d
    COMMAND ${NVCC} -std=c++17 -O3 -DNDEBUG -arch=${PEER_CUDA_ARCHITECTURE} -MD -MF cub.d
      -c ${PROJECT_SOURCE_DIR}/cub.cu -o cub.o)
  add_peer(cub ${PROJECT_BINARY_DIR}/cub.o cuda_runtime)
  set_target_properties(peer_cub PROPERTIES LINKER_LANGUAGE CXX)
  foreach(name curand cublas cufft)
    find_library(CUDA_${name} ${name} HINTS ${cuda}/lib64 ${cuda}/lib)
    if(CUDA_${name})
      add_peer(${name} ${name}.cpp cuda_runtime ${CUDA_${name}})
      set_target_properties(peer_${name} PROPERTIES
        BUILD_RPATH "/usr/local/cuda/lib64;/usr/local/cuda/lib")
    endif()
  endforeach()
endif()
