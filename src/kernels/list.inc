// Every kernel: KERNEL(name, Args) is `void name(Args args, uint index)` in kernels/name.h. Args has at most 112 bytes.
// The build reads this list too, so keep to one a line.
KERNEL(cast_rays, CastRaysArgs)
