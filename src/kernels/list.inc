// Every kernel: KERNEL(name, Args) is `void name(Args args, uint index)` in kernels/name.h. Args has at most 112 bytes.
// The build reads this list too, so keep to one a line.
KERNEL(cast_rays, CastRaysArgs)
KERNEL(reduce_texture, ReduceTextureArgs)
KERNEL(see_pixels, FrameArgs)
KERNEL(shade_pixels, FrameArgs)
KERNEL(meter_pixels, MeterPixelsArgs)
KERNEL(develop_pixels, DevelopPixelsArgs)
