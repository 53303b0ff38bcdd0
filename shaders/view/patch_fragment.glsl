#version 330
// Interpolates the value with the element's shape functions, and only then looks up its colour.

uniform sampler1D colour_map;
uniform bool draws_sides, draws_outline, takes_nearest, has_reciprocals;
uniform vec2 range; // of the colour map, where shades are reciprocals
uniform float mesh_lines, line_width, side_brightness;

in vec3 weights, normal;
flat in vec3 corner_shades, middle_shades, tint, line_kinds;
out vec4 pixel;

const vec3 KEY_LIGHT = normalize(vec3(-0.45, 0.7, 0.55));
const vec3 OUTLINE = vec3(0.6, 0.63, 0.68);

float strongest(vec3 v)
{
    return max(v.x, max(v.y, v.z));
}

vec3 surface_colour(vec3 L)
{
    vec3 corners = L * (2 * L - 1), middles = 4 * L * L.yzx;
    if (takes_nearest) {
        float most = max(strongest(corners), strongest(middles));
        corners = step(most, corners);
        middles = step(most, middles);
    }
    float shade = (dot(corners, corner_shades) + dot(middles, middle_shades)) /
                  dot(corners + middles, vec3(1));
    if (has_reciprocals)
        shade = (1 / max(shade, 1e-20) - range.x) / (range.y - range.x);
    float stops = float(textureSize(colour_map, 0));
    vec3 mapped = textureLod(colour_map, (0.5 + shade * (stops - 1)) / stops, 0).rgb;
    return tint.r < 0 ? mapped : tint;
}

// Light changes the colours little, so that they still match the legend. The sheen shows the shape
// of dark ones.
vec3 lit(vec3 colour)
{
    vec3 n = normal * inversesqrt(max(dot(normal, normal), 1e-36));
    n = n.z < 0 ? -n : n;
    float key = max(dot(n, KEY_LIGHT), 0);
    return colour * (0.62 + 0.26 * key + 0.18 * n.z) + 0.1 * key * key * key * (1 - colour);
}

void main()
{
    // A pixel's centre may lie outside a patch that covers only some of its samples.
    vec3 L = max(weights, 0);
    L /= L.x + L.y + L.z;
    vec3 colour = lit(surface_colour(L));

    // Side k lies opposite corner k + 2. Each of the two patches at a line draws half of it.
    vec3 dx = dFdx(weights.zxy), dy = dFdy(weights.zxy);
    vec3 heights = inversesqrt(dx * dx + dy * dy + 1e-20), distances = L.zxy * heights;
    float mesh = strongest(step(0.5, line_kinds) * clamp(0.35 * line_width + 0.5 - distances, 0, 1));

    // Mesh lines fade where they would crowd out the colours.
    mesh *= mesh_lines * 0.6 * smoothstep(1, 14, strongest(heights));
    colour = mix(colour, 0.15 * colour, mesh);
    pixel = vec4(draws_outline ? OUTLINE : draws_sides ? side_brightness * colour : colour, 1);
}
