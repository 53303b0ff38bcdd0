#version 330
// Divides each six-node patch (view/patch.h) into divisions^2 flat triangles, or each of its
// three sides into `divisions` straight lines.

uniform samplerBuffer patches;
uniform int divisions;
uniform bool draws_sides;
uniform float amplitude;
uniform mat4 rotation, projection;

out vec3 weights; // barycentric, in the patch
out vec3 normal;
flat out vec3 corner_shades, middle_shades, tint, line_kinds;

// Row r of triangles, counted from corner 0, has 2r + 1 of them, and every second one is upturned.
vec3 weights_of(int triangle, int corner)
{
    int row = int(sqrt(float(triangle) + 0.5)), column = triangle - row * row;
    ivec2 steps = (column & 1) == 0 ? ivec2(corner > 0, corner == 2) : ivec2(corner == 1, corner > 0);
    int down = row + steps.x, across = column / 2 + steps.y;
    return vec3(divisions - down, down - across, across) / float(divisions);
}

vec3 weights_on_side(int side, int steps)
{
    vec3 L = vec3(divisions - steps, steps, 0) / float(divisions);
    return side == 0 ? L : side == 1 ? L.zxy : L.yzx;
}

void main()
{
    int per_shape = draws_sides ? divisions + 1 : 3;
    int per_patch = draws_sides ? 3 : divisions * divisions;
    int shape = gl_VertexID / per_shape, vertex = gl_VertexID - shape * per_shape;
    int index = shape / per_patch;
    shape -= index * per_patch;

    vec4 places[6], motions[6];
    vec3 x[6];
    for (int node = 0; node < 6; node++) {
        places[node] = texelFetch(patches, 12 * index + 2 * node);
        motions[node] = texelFetch(patches, 12 * index + 2 * node + 1);
        x[node] = places[node].xyz + amplitude * motions[node].xyz;
    }
    corner_shades = vec3(places[0].w, places[1].w, places[2].w);
    middle_shades = vec3(places[3].w, places[4].w, places[5].w);
    tint = vec3(motions[0].w, motions[1].w, motions[2].w);
    line_kinds = vec3(motions[3].w, motions[4].w, motions[5].w);

    vec3 L = draws_sides ? weights_on_side(shape, vertex) : weights_of(shape, vertex);
    weights = L;
    mat3 corners = mat3(x[0], x[1], x[2]), middles = mat3(x[3], x[4], x[5]);
    gl_Position = projection * vec4(corners * (L * (2 * L - 1)) + middles * (4 * L * L.yzx), 1);

    // The derivatives by each weight, about corner 0 so that small patches keep their digits.
    for (int node = 5; node >= 0; node--)
        x[node] -= x[0];
    vec3 by_0 = 4 * (L.y * x[3] + L.z * x[5]);
    vec3 by_1 = (4 * L.y - 1) * x[1] + 4 * (L.x * x[3] + L.z * x[4]);
    vec3 by_2 = (4 * L.z - 1) * x[2] + 4 * (L.y * x[4] + L.x * x[5]);
    normal = mat3(rotation) * cross(by_1 - by_0, by_2 - by_0);
}
