// Paints every other stripe along x. The values are the paint's colour and a stripe's width.
FN void stripes(INOUT(lx_surface) surface) {
    float place = DEREF(surface).position[0] / (2.0f * DEREF(surface).values[3]);
    if (place - floorf(place) < 0.5f) DEREF(surface).base_color = xyz(DEREF(surface).values);
}
